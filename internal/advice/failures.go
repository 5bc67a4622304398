package advice

import (
	"fmt"
	"strings"

	"seckill/internal/redact"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

const replyFlags = "--granted, --already-claimed, --sold-out, --refused, --shed or --failed"

// commonestFailure names the commonest cause of failed and unknown claims: an error, or a reply
// of the user's own code. It is empty where there is nothing better to say than
// that the server is unwell.
func (s subject) commonestFailure() string {
	var cause string
	var most int64
	if groups := s.Meter.Errors(); len(groups) > 0 {
		most = groups[0].Count
		if groups[0].Diagnosed { // a driver's causes give no advice, and are listed beside the reason
			cause, most = "most often "+groups[0].Cause, 2*most // those claims have replies too, which say less
		}
	}

	for _, r := range s.res.Replies {
		if r.Count <= most || r.Outcome != scenarios.Unknown && r.Outcome != scenarios.Failed {
			continue
		}
		most = r.Count
		quoted := quote(r.Status, r.Text)
		switch {
		case r.Outcome == scenarios.Failed:
			cause = fmt.Sprintf("the commonest reply, %s, counts as failed; if it means something else, say so with %s", quoted, replyFlags)
		case r.Status >= 500:
			cause = fmt.Sprintf("the commonest reply, %s, is a server error; check the server, or say what it means with %s", quoted, replyFlags)
		default:
			cause = fmt.Sprintf("the commonest reply, %s, meets no condition; say what it means with %s", quoted, replyFlags)
		}
	}
	return cause
}

// cancelFailure is the commonest reason why a cancel was not done, or empty.
func (s subject) cancelFailure() string {
	for _, group := range s.Meter.Errors() {
		if group.Step == load.CancelStep {
			return "most often " + group.Cause
		}
	}
	return ""
}

// ambiguity points out the replies that met a refusal's condition and were not counted as that. It is empty if there were none.
func (s subject) ambiguity() string {
	example, alsoMet := s.Meter.Ambiguous()
	if example.Count == 0 {
		return ""
	}
	return fmt.Sprintf("The reply %s meets the conditions of both --%s and --%s, and counts as %[3]s. If it is a refusal, narrow --%[3]s.",
		quote(example.Status, example.Text), strings.ReplaceAll(alsoMet.String(), "_", "-"), example.Outcome)
}

func quote(status int, text string) string {
	if status != 0 {
		text = fmt.Sprint(status, " ", text)
	}
	return fmt.Sprintf("'%.100s'", redact.Excerpt(text))
}
