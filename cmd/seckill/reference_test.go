package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"seckill/internal/cli"
)

var updateReference = flag.Bool("update-reference", false, "rewrite docs/reference.md")

const referenceOpening = `<!-- Written by "make reference" from the flags. Do not edit. -->
# Flags and keys

Each setting of 'run' is a flag, and also a key of a [config](config.md): '--stock=100' is 'stock: 100'. The exception is '--config'.
A name without dashes is only a key. One marked † is for the whole config, and not for one of its runs.
[Your own service](service.md) says how to write a CONDITION.

`

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/reference.md"
	want := reference(t)
	if *updateReference {
		must(t, os.WriteFile(path, []byte(want), 0o600))
	}
	got, err := os.ReadFile(path)
	must(t, err)
	if string(got) != want {
		t.Error("docs/reference.md is out of date; run make reference")
	}
}

func reference(t *testing.T) string {
	t.Helper()
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(referenceOpening, "'", "`"))
	run := runCommand()
	fmt.Fprintf(&page, "## seckill %s\n\n%s.\n", run.Use, run.Short)
	for _, section := range cli.Sections() {
		fmt.Fprintf(&page, "\n### %s\n\nsetting | meaning\n---|---\n", section.Title)
		for _, s := range section.Settings {
			f := run.Flags().Lookup(s.Name)
			if f.Usage == "" {
				t.Errorf("the row of %s has no help", s.Name)
			}
			name := spelledFlag(f, s.KeyOnly)
			if s.TopLevel {
				name += "†"
			}
			fmt.Fprintf(&page, "%s | %s\n", name, meaning(f))
		}
	}
	fmt.Fprintf(&page, "\nA step has the keys `%s`.\n", strings.Join(cli.StepKeys(), "`, `"))

	for _, cmd := range rootCommand().Commands() {
		if !cmd.Hidden && cmd.Name() != run.Name() {
			page.WriteString(commandReference(cmd, run))
		}
	}
	return page.String()
}

// commandReference names the flags that a subcommand shares with run, and describes only its own.
func commandReference(cmd, run *cobra.Command) string {
	var shared, lacking, own []string
	for _, section := range cli.Sections() {
		for _, s := range section.Settings {
			switch f := cmd.Flags().Lookup(s.Name); {
			case f == nil, cmd.Name() == "hunt" && s.NotForHunt:
				lacking = append(lacking, s.Name)
			case isAsIn(run, f):
				shared = append(shared, s.Name)
			}
		}
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		isRaces := slices.Contains(cli.RaceSettings(), f.Name)
		if isRaces && cmd.Name() == "race" || !f.Hidden && !isAsIn(run, f) {
			own = append(own, spelledFlag(f, f.Hidden)+" | "+meaning(f)+"\n")
		}
	})

	text := fmt.Sprintf("\n## seckill %s\n\n%s.", cmd.Use, cmd.Short)
	switch {
	case lacking == nil:
		text += " It takes the settings of `run`."
	case len(lacking) < len(shared):
		text += " It takes the settings of `run`, except " + flagList(lacking) + "."
	case shared != nil:
		text += " As in `run`: " + flagList(shared) + "."
	}
	if own != nil {
		return text + "\n\nsetting | meaning\n---|---\n" + strings.Join(own, "")
	}
	return text + "\n"
}

func isAsIn(cmd *cobra.Command, f *pflag.Flag) bool {
	other := cmd.Flags().Lookup(f.Name)
	return other != nil && other.Usage == f.Usage && other.DefValue == f.DefValue
}

// flagList names a whole section in place of its flags.
func flagList(names []string) string {
	var parts []string
	for _, section := range cli.Sections() {
		var listed []string
		for _, s := range section.Settings {
			switch {
			case !slices.Contains(names, s.Name):
			case s.KeyOnly:
				listed = append(listed, "`"+s.Name+"`")
			default:
				listed = append(listed, "`--"+s.Name+"`")
			}
		}
		if len(listed) == len(section.Settings) {
			listed = []string{`those under "` + section.Title + `"`}
		}
		parts = append(parts, listed...)
	}
	return strings.Join(parts, ", ")
}

func spelledFlag(f *pflag.Flag, keyOnly bool) string {
	if keyOnly {
		return "`" + f.Name + "`"
	}
	spelled := "--" + f.Name
	if value, _ := pflag.UnquoteUsage(f); value != "" {
		spelled += "=" + strings.ToUpper(value)
	}
	if f.Shorthand != "" {
		return "`-" + f.Shorthand + "`, `" + spelled + "`"
	}
	return "`" + spelled + "`"
}

// typed is what a help text quotes, and its flags and placeholders.
var typed = regexp.MustCompile(`\B'([^']+)'\B|(\B--[a-z][a-z-]*(?:=\w+)?|\{\{[\w.]+\}\})`)

func meaning(f *pflag.Flag) string {
	_, help := pflag.UnquoteUsage(f)
	help = typed.ReplaceAllString(help, "`$1$2`")
	if byDefault := strings.Trim(f.DefValue, "[]"); !slices.Contains([]string{"", "0", "0s", "false"}, byDefault) {
		help += " (default: " + byDefault + ")"
	}
	return strings.ReplaceAll(help, "|", `\|`)
}
