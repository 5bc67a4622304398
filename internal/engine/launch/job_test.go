package launch

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestAPodsStateIsItsWorkersAndNotASidecars(t *testing.T) {
	const running, killed = `{"running": {}}`, `{"terminated": {"reason": "OOMKilled"}}`
	for states, want := range map[[2]string]State{
		{running, killed}: {Ended: true, Detail: "pod p: Running: OOMKilled"},
		{killed, running}: {Detail: "pod p: Running"},
	} {
		pod := `{"metadata": {"name": "p"}, "status": {"phase": "Running", "containerStatuses": [
			{"name": "istio-proxy", "state": ` + states[0] + `}, {"name": "worker", "state": ` + states[1] + `}]}}`
		if got := podState(gjson.Parse(pod)); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
