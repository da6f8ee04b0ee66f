package output

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pinch/internal/jinja"
	"pinch/internal/value"
)

const detailIndent = 14

// state is one entry of a state run's return.
type state struct {
	module, id, name, function string
	ret                        *value.Dict
}

func (s state) result() value.Value { return value.OrNone(s.ret.Get("result")) }
func (s state) failed() bool        { return s.result() == value.Value(value.False) }
func (s state) pending() bool       { return value.IsNone(s.result()) }
func (s state) changed() bool       { return s.ret.GetBool("changes") }
func (s state) clean() bool         { return value.Truth(s.result()) && !s.changed() }

func (p Printer) highstate(minion string, ret value.Value) string {
	var lines []string
	headColor := cyan
	switch ret := ret.(type) {
	case *value.List:
		headColor = lightRed
		lines = append(lines, "    "+p.paint(lightRed, "Data failed to compile:"))
		for _, problem := range ret.Items {
			lines = append(lines, p.paint(lightRed, "----------\n    "+p.defuse(value.String(problem))))
		}
	case *value.Dict:
		states, ok := statesOf(ret)
		if !ok {
			return p.nested(value.DictOf(minion, ret), 0)
		}
		t := tallyOf(states)
		lines, headColor, t.warned = p.stateLines(states)
		lines = append(lines, p.summary(minion, t)...)
	case value.NoneType:
		headColor = green
	default:
		for _, line := range splitLines(value.String(ret)) {
			lines = append(lines, p.paint(green, "    "+line))
		}
	}
	return strings.Join(append([]string{p.paint(headColor, p.defuse(minion)+":")}, lines...), "\n")
}

// statesOf returns the states in the order they ran, or false if ret is not the return of a state run.
func statesOf(ret *value.Dict) ([]state, bool) {
	var states []state
	for tag, entry := range ret.Fields() {
		parts := strings.Split(tag, "_|-")
		entry, ok := entry.(*value.Dict)
		if !ok || !entry.Has("result") || len(parts) < 4 {
			return nil, false
		}
		last := len(parts) - 1
		states = append(states, state{parts[0], parts[1], strings.Join(parts[2:last], "_|-"), parts[last], entry})
	}
	slices.SortStableFunc(states, func(a, b state) int {
		x, _ := value.AsInt(a.ret.Get("__run_num__"))
		y, _ := value.AsInt(b.ret.Get("__run_num__"))
		return cmp.Compare(x, y)
	})
	return states, true
}

// stateLines also counts the states whose warnings it shows in full.
func (p Printer) stateLines(states []state) (lines []string, headColor color, warned int) {
	headColor = green
	style := strings.ToLower(p.Config.Str("state_output"))
	for _, s := range states {
		if s.clean() && (p.Config.Bool("state_output_diff") || !p.Config.Bool("state_verbose")) {
			continue
		}
		c := green
		switch {
		case s.failed():
			c, headColor = red, red
		case s.pending():
			c, headColor = lightYellow, lightYellow
		case s.changed():
			c = cyan
		}
		if strings.HasSuffix(style, "_id") {
			s.name = s.id
		}
		switch style := strings.TrimSuffix(style, "_id"); {
		case style == "terse", style == "mixed" && !s.failed(), style == "changes" && s.clean(),
			style == "filter" && p.listsResult("state_output_terse", s):
			lines = append(lines, p.terse(s, c))
		case style != "filter" || !p.listsResult("state_output_exclude", s):
			lines = append(lines, p.full(s, c)...)
			if s.ret.Has("warnings") {
				warned++
			}
		}
	}
	return lines, headColor, warned
}

func (p Printer) listsResult(setting string, s state) bool {
	listed := strings.Split(strings.Join(p.Config.Strings(setting), ","), ",")
	return slices.Contains(listed, value.String(s.result()))
}

func (p Printer) showsTimes(s state) bool {
	return p.Config.Bool("state_output_profile") && s.ret.Has("start_time")
}

func (p Printer) full(s state, c color) []string {
	lines := []string{p.paint(c, "----------")}
	field := func(label, text string) {
		lines = append(lines, "    "+p.paint(c, fmt.Sprintf("%8s: %s", label, text)))
	}
	field("ID", s.id)
	field("Function", s.module+"."+s.function)
	if s.name != s.id {
		field("Name", s.name)
	}
	field("Result", value.String(s.result()))
	field("Comment", commentOf(s))
	if p.showsTimes(s) {
		field("Started", s.ret.GetStr("start_time"))
		field("Duration", s.ret.GetStr("duration")+" ms")
	}

	changes := ""
	if s.changed() {
		changes = "\n" + strings.TrimRightFunc(p.nested(s.ret.Get("changes"), detailIndent), unicode.IsSpace)
	}
	lines = append(lines, p.paint(c, "     Changes:   "+changes))
	if s.ret.Has("warnings") {
		lines = append(lines, "   "+p.paint(lightRed, " Warnings: "+wrapDetail(warningsOf(s))))
	}
	return lines
}

func commentOf(s state) string {
	comment := strings.TrimSpace(value.String(s.ret.Get("comment")))
	comment = strings.ReplaceAll(comment, "\n", "\n"+strings.Repeat(" ", detailIndent))
	if data, ok := s.ret.Get("data").(*value.Dict); ok {
		for key, item := range data.Fields() {
			comment += "\n\t\t" + key + ": " + value.String(item)
		}
		return comment
	}
	return strings.Join(append([]string{comment}, value.Strings(s.ret.Get("data"))...), " ")
}

func warningsOf(s state) string { return strings.Join(value.Strings(s.ret.Get("warnings")), "\n") }

func wrapDetail(text string) string {
	lines := jinja.Wrap(text, 80-detailIndent)
	return strings.Join(lines, "\n"+strings.Repeat(" ", detailIndent))
}

func (p Printer) terse(s state, c color) string {
	result := "Clean"
	switch {
	case s.failed():
		result = "Failed"
	case s.pending():
		result = "Differs"
	case s.changed():
		result = "Changed"
	}
	var warnings, times string
	if s.ret.Has("warnings") {
		warnings = p.paint(lightRed, "Warnings:\n"+warningsOf(s))
	}
	started, duration := s.ret.GetStr("start_time"), s.ret.GetStr("duration")

	if p.Config.Bool("state_tabular") {
		if warnings != "" {
			warnings += "\n"
		}
		if p.showsTimes(s) {
			times = fmt.Sprintf("%s [%7s ms] ", started, duration)
		}
		return warnings + p.paint(c, fmt.Sprintf("%s%10s.%-10s %-7s   Name: %s", times, s.module, s.function, result, s.name))
	}
	if p.showsTimes(s) {
		times = fmt.Sprintf(" - Started: %s - Duration: %s ms", started, duration)
	}
	return warnings + " " + p.paint(c, fmt.Sprintf(" Name: %s - Function: %s.%s - Result: %s%s", s.name, s.module, s.function, result, times))
}
