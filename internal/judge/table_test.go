package judge

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func namesOf(conditions []condition) (names []string) {
	for _, c := range conditions {
		names = append(names, c.name)
	}
	return slices.Compact(names)
}

func TestTheDocsHaveTheSameTable(t *testing.T) {
	page, err := os.ReadFile("../../docs/verdicts.md")
	if err != nil {
		t.Fatal(err)
	}

	var want strings.Builder
	explained := namesOf(health)
	for _, r := range slices.Concat([]row{always}, table) {
		fmt.Fprintf(&want, "| %s |", strings.Replace("`"+string(r.rule)+"`", "``", "every rule", 1))
		for _, conditions := range [][]condition{r.excuses, r.blindSpots, r.doubts, r.tests} {
			fmt.Fprintf(&want, " %s |", cmp.Or(strings.Join(namesOf(conditions), ", "), "-"))
			explained = append(explained, namesOf(conditions)...)
		}
		want.WriteString("\n")
	}
	if !strings.Contains(string(page), "|\n"+want.String()+"\n") {
		t.Errorf("docs/verdicts.md should have these rows:\n%s", &want)
	}
	for _, name := range explained {
		if !strings.Contains(string(page), "\n| "+name+" | ") {
			t.Errorf("docs/verdicts.md does not say what %q means", name)
		}
	}
}
