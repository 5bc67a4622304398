package cli

import (
	"regexp"
	"slices"
	"testing"

	"github.com/spf13/pflag"
)

func TestDefaultConfigHasTheTablesDefaults(t *testing.T) {
	f, err := openFile("../../configs/default.yaml")
	if err != nil {
		t.Fatal(err)
	}
	plain := Bind(pflag.NewFlagSet("run", pflag.ContinueOnError))
	configured, err := plain.over(f, f.runs[0])
	if err != nil {
		t.Fatal(err)
	}
	if len(f.runs) != 1 || len(configured.lines) == 0 {
		t.Fatalf("it has %d runs, and the first sets %v", len(f.runs), configured.lines)
	}

	for _, r := range table {
		got, want := configured.flags.Lookup(r.name).Value.String(), plain.flags.Lookup(r.name).DefValue
		if got != want {
			t.Errorf("%s is %s in default.yaml, and %s in the table", r.name, got, want)
		}
	}
}

// listedFlags returns the flags that have an entry in a help text.
func listedFlags(help string) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^  (?:-\w, |    )--([\w-]+)`).FindAllStringSubmatch(help, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestHelpListsEachSettingOnce(t *testing.T) {
	var all, common []string
	for _, r := range table {
		if r.structured == nil && r.scope != inRace {
			all = append(all, r.name)
		}
		if r.common {
			common = append(common, r.name)
		}
	}
	slices.Sort(all)

	for _, bind := range []func(*pflag.FlagSet) *Options{Bind, BindSweep} {
		o := bind(pflag.NewFlagSet("run", pflag.ContinueOnError))
		if first := listedFlags(o.CommonHelp()); !slices.Equal(first, common) {
			t.Errorf("the common flags are %v, want %v", first, common)
		}
		listed := listedFlags(o.CommonHelp() + o.GroupedHelp())
		slices.Sort(listed)
		if !slices.Equal(listed, all) {
			t.Errorf("the help lists %v, want %v", listed, all)
		}
	}
}
