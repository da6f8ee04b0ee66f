// Package diff compares texts by line, and finds the same hunks as Python's difflib, which Salt's diffs come from.
package diff

import (
	"fmt"
	"slices"
	"strings"
)

const contextLines = 3

// Lines splits text after each "\n", as Python's readlines does.
func Lines(text string) []string { return slices.Collect(strings.Lines(text)) }

// Unified is "".join(difflib.unified_diff(a, b, nameA, nameB)). Lines carry their own endings.
func Unified(a, b []string, nameA, nameB string) string {
	var out strings.Builder
	write := func(mark byte, lines []string) {
		for _, line := range lines {
			out.WriteByte(mark)
			out.WriteString(line)
		}
	}
	for i, hunk := range hunks(edits(a, b)) {
		if i == 0 {
			fmt.Fprintf(&out, "--- %s\n+++ %s\n", nameA, nameB)
		}
		first, last := hunk[0], hunk[len(hunk)-1]
		before, after := min(contextLines, first.aLow), min(contextLines, len(a)-last.aHigh)
		fmt.Fprintf(&out, "@@ -%s +%s @@\n",
			lineRange(first.aLow-before, last.aHigh+after), lineRange(first.bLow-before, last.bHigh+after))
		done := first.aLow - before
		for _, edit := range hunk {
			write(' ', a[done:edit.aLow])
			write('-', a[edit.aLow:edit.aHigh])
			write('+', b[edit.bLow:edit.bHigh])
			done = edit.aHigh
		}
		write(' ', a[done:done+after])
	}
	return out.String()
}

// edits returns the regions that differ, in order.
func edits(a, b []string) []region {
	var found []region
	i, j := 0, 0
	for _, same := range append(newMatcher(a, b).blocks(), block{a: len(a), b: len(b)}) {
		if i < same.a || j < same.b {
			found = append(found, region{i, same.a, j, same.b})
		}
		i, j = same.a+same.size, same.b+same.size
	}
	return found
}

// hunks groups the edits whose context would touch.
func hunks(edits []region) [][]region {
	var groups [][]region
	for i, edit := range edits {
		if i == 0 || edit.aLow-edits[i-1].aHigh > 2*contextLines {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], edit)
	}
	return groups
}

func lineRange(low, high int) string {
	switch high - low {
	case 0:
		return fmt.Sprintf("%d,0", low)
	case 1:
		return fmt.Sprint(high)
	}
	return fmt.Sprintf("%d,%d", low+1, high-low)
}
