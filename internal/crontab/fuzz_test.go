package crontab

import (
	"slices"
	"testing"
)

func commands(tab *Tab) (all []string) {
	for _, job := range tab.Jobs {
		job.Comment, job.Identifier = nil, ""
		all = append(all, job.lines())
	}
	slices.Sort(all)
	return all
}

// FuzzSetJob holds that a new job is there at the next run, and that the crontab's own lines, variables and jobs stay.
func FuzzSetJob(f *testing.F) {
	f.Add("", "true", "id", "")
	f.Add("# mine\r\n1 * * * * a\n"+managedMark+"\nA=b\n# c "+identifierMark+":d\n@daily e\n#DISABLED#* * * * * f\nstray\n# end", "a=b # c", "", "one\ntwo")
	f.Add("", " true", "", "")
	f.Add("", "", "id", "")
	f.Add("", "true", "", "not "+identifierMark+":this")
	f.Fuzz(func(t *testing.T, text, command, identifier, comment string) {
		before, tab := Parse(text), Parse(text)
		job := Job{Times: Times{"1", "2", "*", "*", "*"}, Command: command, Identifier: identifier, Comment: &comment}
		if outcome, err := tab.SetJob(job); outcome != New || err != nil {
			return
		}
		after := Parse(tab.String())
		if outcome, err := after.SetJob(job); outcome != Present {
			t.Fatalf("the next run on %q gives %q, %v", tab, outcome, err)
		}
		after.RemoveJob(job)
		if !slices.Equal(after.Unmanaged, before.Unmanaged) || !slices.Equal(after.Variables, before.Variables) || !slices.Equal(commands(after), commands(before)) {
			t.Errorf("adding and removing it leaves %q", after)
		}
	})
}
