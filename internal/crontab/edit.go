package crontab

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Outcome is what an edit did, in the words of Salt's cron module.
type Outcome string

// The outcomes.
const (
	Present Outcome = "present"
	New     Outcome = "new"
	Updated Outcome = "updated"
	Absent  Outcome = "absent"
	Removed Outcome = "removed"
)

// Changed reports whether the crontab is now another.
func (o Outcome) Changed() bool { return o != Present && o != Absent }

// is goes by the identifier, or for a job without one by the command.
func (j Job) is(other Job) bool {
	if j.Identifier == "" {
		return j.Command == strings.TrimLeft(other.Command, " \t") // as it is read back
	}
	return j.Identifier == other.Identifier
}

// SetJob adds a job, or updates it and moves it to the end. Without a Comment it keeps the one that it has.
// A time may be "random" or a range such as "10:20" to draw from, and then stays as it was drawn.
func (t *Tab) SetJob(wanted Job) (Outcome, error) {
	at := slices.IndexFunc(t.Jobs, func(j Job) bool { return j.is(wanted) })
	var old Job
	if at >= 0 {
		old = t.Jobs[at]
	}
	wanted.Comment = cmp.Or(wanted.Comment, old.Comment)
	if wanted.Special == "" {
		wanted.Times = wanted.Times.drawn(old.Times)
	}
	if err := wanted.check(); err != nil {
		return "", err
	}
	// Reading the job back drops the white space that the file cannot keep.
	reread := Parse(managedMark + "\n" + wanted.lines()).Jobs
	if len(reread) != 1 || !reread[0].is(wanted) {
		return "", errors.New("a cron job needs a command, and its comment cannot hold " + identifierMark)
	}
	if at < 0 {
		t.Jobs = append(t.Jobs, wanted)
		return New, nil
	}
	if reread[0].lines() == old.lines() {
		return Present, nil
	}
	t.Jobs = append(slices.Delete(t.Jobs, at, at+1), wanted)
	return Updated, nil
}

// check refuses what cron would accept with another meaning. The rest is for cron to judge.
func (j Job) check() error {
	schedule := j.Times[:]
	if j.Special != "" {
		schedule = []string{j.Special}
	}
	for _, word := range schedule {
		if word == "" || strings.ContainsAny(word, " \t\n#") {
			return fmt.Errorf("'%s' is not a time for a cron job", word)
		}
	}
	if strings.Contains(j.Command+j.Identifier, "\n") {
		return errors.New("the command and identifier of a cron job cannot hold a line break")
	}
	return nil
}

const monthField = 3

func (t Times) drawn(old Times) Times {
	for _, field := range []int{0, 1, monthField, 2, 4} { // the month bounds the day
		t[field] = strings.ToLower(t[field])
		low, high, ok := t.rangeToDraw(field)
		if !ok {
			continue
		}
		if n, err := strconv.Atoi(old[field]); t[field] == "random" && old[field] != "" && old[field] != "*" || err == nil && low <= n && n <= high {
			t[field] = old[field]
		} else {
			t[field] = strconv.Itoa(low + rand.IntN(high-low+1))
		}
	}
	return t
}

func (t Times) rangeToDraw(field int) (low, high int, ok bool) {
	if t[field] != "random" {
		from, to, _ := strings.Cut(t[field], ":")
		a, errA := strconv.ParseUint(from, 10, 8)
		b, errB := strconv.ParseUint(to, 10, 8)
		return int(min(a, b)), int(max(a, b)), errA == nil && errB == nil
	}
	days := 28
	switch t[monthField] {
	case "1", "3", "5", "7", "8", "10", "12":
		days = 31
	case "4", "6", "9", "11":
		days = 30
	}
	return [...]int{0, 0, 1, 1, 0}[field], [...]int{59, 23, days, 12, 6}[field], true
}

// RemoveJob removes the first timed job that is the given one and has those of its Times that are set.
func (t *Tab) RemoveJob(unwanted Job) Outcome {
	return remove(&t.Jobs, func(j Job) bool {
		for i, time := range unwanted.Times {
			if time != "" && time != j.Times[i] && (!strings.EqualFold(time, "random") || j.Times[i] == "*") {
				return false
			}
		}
		return j.Special == "" && j.is(unwanted)
	})
}

// RemoveSpecial removes the first special job that is the given one and has its Special, if that is set.
func (t *Tab) RemoveSpecial(unwanted Job) Outcome {
	return remove(&t.Jobs, func(j Job) bool {
		return j.Special != "" && j.is(unwanted) && (unwanted.Special == "" || unwanted.Special == j.Special)
	})
}

// SetVariable adds a variable, or updates it and moves it to the end.
func (t *Tab) SetVariable(name, text string) (Outcome, error) {
	wanted := Variable{name, cmp.Or(text, `""`)} // cron wants the quotes
	if reread, ok := parseVariable(wanted.Name + "=" + wanted.Value); !ok || reread != wanted || strings.Contains(name+text, "\n") {
		return "", errors.New("the name of a cron variable must be one word, and its value one line")
	}
	if slices.Contains(t.Variables, wanted) {
		return Present, nil
	}
	outcome := New
	if t.RemoveVariable(name) == Removed {
		outcome = Updated
	}
	t.Variables = append(t.Variables, wanted)
	return outcome, nil
}

// RemoveVariable removes every line that sets a variable.
func (t *Tab) RemoveVariable(name string) Outcome {
	before := len(t.Variables)
	if t.Variables = slices.DeleteFunc(t.Variables, func(v Variable) bool { return v.Name == name }); len(t.Variables) < before {
		return Removed
	}
	return Absent
}

func remove(jobs *[]Job, unwanted func(Job) bool) Outcome {
	at := slices.IndexFunc(*jobs, unwanted)
	if at < 0 {
		return Absent
	}
	*jobs = slices.Delete(*jobs, at, at+1)
	return Removed
}
