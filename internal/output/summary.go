package output

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"pinch/internal/value"
)

type tally struct {
	succeeded, failed, pending, changed, warned int
	millis                                      float64
}

func tallyOf(states []state) tally {
	var t tally
	var longestParallel float64
	for _, s := range states {
		switch {
		case s.failed():
			t.failed++
		case s.pending():
			t.pending++
		default:
			t.succeeded++
		}
		if s.changed() {
			t.changed++
		}
		if millis, _ := value.AsFloat(s.ret.Get("duration")); s.ret.Has("__parallel__") {
			longestParallel = max(longestParallel, millis)
		} else {
			t.millis += millis
		}
	}
	t.millis += longestParallel
	return t
}

func (p Printer) summary(minion string, t tally) []string {
	total := t.succeeded + t.failed + t.pending
	width := len("Succeeded: ")
	if total > 0 {
		width += len(strconv.Itoa(max(t.succeeded, t.failed, t.pending, t.warned)))
	}
	rule := strings.Repeat("-", width)
	count := func(c color, label string, n any) string {
		return p.paint(c, fmt.Sprintf("%s: %*v", label, width-len(label)-2, n))
	}
	failedColor := cyan
	if t.failed > 0 {
		failedColor = red
	}

	lines := []string{
		p.paint(cyan, "\nSummary for "+minion+"\n"+rule),
		count(green, "Succeeded", t.succeeded+t.pending) + p.changeCounts(t),
		count(failedColor, "Failed", t.failed),
	}
	if p.Config.Bool("state_output_pct") && total > 0 {
		percent := func(n int) string {
			return value.Repr(value.Float(math.Round(float64(n)/float64(total)*1e4) / 100))
		}
		lines = append(lines,
			count(green, "Success %", percent(t.succeeded+t.pending)),
			count(failedColor, "Failure %", percent(t.failed)))
	}
	if t.warned > 0 {
		lines = append(lines, count(lightRed, "Warnings", t.warned))
	}
	lines = append(lines, p.paint(cyan, fmt.Sprintf("%s\nTotal states run: %*d", rule, width-7, total)))
	if p.Config.Bool("state_output_profile") {
		took, unit := t.millis, "ms"
		if took > 999 {
			took, unit = took/1000, "s"
		}
		lines = append(lines, p.paint(cyan, fmt.Sprintf("Total run time: %*.3f %s", width-5, took, unit)))
	}
	return lines
}

func (p Printer) changeCounts(t tally) string {
	var counts []string
	if t.pending > 0 {
		counts = append(counts, p.paint(lightYellow, fmt.Sprintf("unchanged=%d", t.pending)))
	}
	if t.changed > 0 {
		counts = append(counts, p.paint(green, fmt.Sprintf("changed=%d", t.changed)))
	}
	if len(counts) == 0 {
		return ""
	}
	return " (" + strings.Join(counts, ", ") + ")"
}
