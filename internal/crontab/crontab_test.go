//go:build unix

package crontab

import (
	"strconv"
	"testing"
)

func set(t *testing.T, text string, job Job, want Outcome) string {
	t.Helper()
	tab := Parse(text)
	if got, err := tab.SetJob(job); got != want || err != nil {
		t.Fatalf("got %q, %v; want %q in\n%s", got, err, want, text)
	}
	return tab.String()
}

func TestAnEditLosesNoLine(t *testing.T) {
	const head = "caf\xe9\n\n" + managedMark + "\n"
	before := head + "0\t1\t*\t*\t*\ttabs\n#DISABLED#A=1\nMAILTO = me\n@daily a  b\nunknown\n# last word\n"
	want := head + "MAILTO= me\n0 1 * * * tabs\n@daily a  b\n@reboot new\n#DISABLED#A=1\nunknown\n# last word\n"
	if got := set(t, before, Job{Special: "@reboot", Command: "new"}, New); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestASecondRunChangesNothing(t *testing.T) {
	for _, job := range []Job{
		{Times: Times{"1", "*", "*", "JAN", "*"}, Command: "no identifier"},
		{Times: Times{"random", "random", "random", "random", "random"}, Command: "drawn", Identifier: "id"},
		{Times: Times{"9:50", "*", "*", "*", "*"}, Command: "from a range", Identifier: "id"},
		{Special: "@daily", Command: "two  spaces", Identifier: "id", Comment: new("  indented\nends a line\n")},
		{Special: "@daily", Command: "A=1 run", Comment: new(""), Disabled: true},
	} {
		set(t, set(t, "", job, New), job, Present)
	}
}

func TestDrawnTimesFit(t *testing.T) {
	for range 200 {
		times := Times{"10:9", "*", "random", "2", "*"}.drawn(Times{})
		if day, _ := strconv.Atoi(times[2]); day < 1 || day > 28 || times[0] != "9" && times[0] != "10" {
			t.Fatalf("got %v", times)
		}
	}
}

func TestOneArgumentCannotBecomeAnother(t *testing.T) {
	tab := Parse("")
	for _, job := range []Job{
		{Special: "@daily", Command: "a\n@reboot b"},
		{Special: "@daily", Command: "a", Identifier: "x\n@reboot b"},
		{Times: Times{"1 2", "*", "*", "*", "*"}, Command: "a"},
		{Times: Times{"", "*", "*", "*", "*"}, Command: "a"},
	} {
		if _, err := tab.SetJob(job); err == nil {
			t.Errorf("accepted %+v", job)
		}
	}
	for name, text := range map[string]string{"A": "1\n@reboot b", "A B": "1", "A=B": "1", "": "1"} {
		if _, err := tab.SetVariable(name, text); err == nil {
			t.Errorf("accepted %q=%q", name, text)
		}
	}
}
