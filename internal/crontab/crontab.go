// Package crontab reads, edits and writes the text of a crontab in which Salt keeps its jobs.
package crontab

import (
	"strings"
)

const (
	managedMark    = "# Lines below here are managed by Salt, do not edit"
	identifierMark = "SALT_CRON_IDENTIFIER"
	disabledMark   = "#DISABLED#"
)

// Tab is a crontab. Only what follows Salt's mark is managed.
type Tab struct {
	Unmanaged []string
	Variables []Variable
	Jobs      []Job

	// strays are the managed part's lines that are neither variables nor jobs. They are kept, at the end.
	strays []string
}

// Variable is a line NAME=value.
type Variable struct{ Name, Value string }

// Times is a job's minute, hour, day of the month, month and day of the week.
type Times [5]string

// Job is a scheduled command.
type Job struct {
	Special    string // such as @daily, in place of Times
	Times      Times
	Command    string
	Identifier string
	Comment    *string
	Disabled   bool
}

// Parse reads a crontab. Any text is one.
func Parse(text string) *Tab {
	tab, managed := &Tab{}, false
	var comments []string
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		job, isJob := parseJob(line)
		variable, isVariable := parseVariable(line)
		switch {
		case line == managedMark:
			managed = true
		case !managed:
			tab.Unmanaged = append(tab.Unmanaged, line)
		case isVariable:
			tab.Variables = append(tab.Variables, variable)
		case isJob:
			job.describe(comments)
			tab.Jobs, comments = append(tab.Jobs, job), nil
		case strings.HasPrefix(line, "#") && !strings.HasPrefix(line, disabledMark):
			comments = append(comments, line)
		case strings.TrimSpace(line) != "":
			tab.strays = append(tab.strays, line)
		}
	}
	tab.strays = append(tab.strays, comments...)
	return tab
}

func parseVariable(line string) (Variable, bool) {
	name, text, ok := strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	return Variable{name, text}, ok && name != "" && !strings.ContainsAny(name, " \t#")
}

func parseJob(line string) (job Job, ok bool) {
	line, job.Disabled = strings.CutPrefix(line, disabledMark)
	line = strings.TrimLeft(line, " \t")
	next := func() (word string) {
		end := strings.IndexAny(line+" ", " \t")
		word, line = line[:end], strings.TrimLeft(line[end:], " \t")
		return word
	}
	switch {
	case strings.HasPrefix(line, "#"):
		return job, false
	case strings.HasPrefix(line, "@"):
		job.Special = next()
	default:
		for i := range job.Times {
			job.Times[i] = next()
		}
	}
	job.Command = line
	return job, line != ""
}

// describe takes a job's comment and identifier from the comment lines above it.
func (j *Job) describe(lines []string) {
	if len(lines) == 0 {
		return
	}
	for i, line := range lines {
		text, identifier, found := strings.Cut(strings.TrimLeft(line, "# "), identifierMark)
		if found {
			text, j.Identifier = strings.TrimRight(text, " \t"), strings.TrimPrefix(identifier, ":")
		}
		lines[i] = text
	}
	j.Comment = new(strings.Join(lines, "\n"))
}

// String returns the crontab's text, in Salt's order: variables, timed jobs, special jobs.
func (t *Tab) String() string {
	var text strings.Builder
	for _, line := range t.Unmanaged {
		text.WriteString(line + "\n")
	}
	text.WriteString(managedMark + "\n")
	for _, variable := range t.Variables {
		text.WriteString(variable.Name + "=" + variable.Value + "\n")
	}
	for _, special := range []bool{false, true} {
		for _, job := range t.Jobs {
			if (job.Special != "") == special {
				text.WriteString(job.lines())
			}
		}
	}
	for _, line := range t.strays {
		text.WriteString(line + "\n")
	}
	return text.String()
}

func (j Job) lines() string {
	var text string
	if j.Comment != nil || j.Identifier != "" {
		text = "#"
		if j.Comment != nil && *j.Comment != "" {
			text += " " + strings.ReplaceAll(*j.Comment, "\n", "\n# ")
		}
		if j.Identifier != "" {
			text += " " + identifierMark + ":" + j.Identifier
		}
		text += "\n"
	}
	if j.Disabled {
		text += disabledMark
	}
	if j.Special != "" {
		return text + j.Special + " " + j.Command + "\n"
	}
	return text + strings.Join(j.Times[:], " ") + " " + j.Command + "\n"
}
