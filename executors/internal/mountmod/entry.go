package mountmod

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/systool"
	"pinch/internal/textedit"
)

// column is a field of an fstab line.
type column int

const (
	deviceColumn column = iota
	nameColumn
	typeColumn
	optionsColumn
	dumpColumn
	passColumn
	columnCount
)

func columnNamed(name string) (column, bool) {
	i := slices.Index([]string{"device", "name", "fstype", "opts", "dump", "pass_num"}, name)
	return column(i), i >= 0
}

// entry holds the fields as they are written, with \040 for a blank.
type entry [columnCount]string

func parseEntry(line string) (e entry, ok bool) {
	words := strings.Fields(line)
	if remark := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); remark >= 0 {
		words = words[:remark]
	}
	e[dumpColumn], e[passColumn] = "0", "0"
	copy(e[:], words)
	return e, len(words) > int(optionsColumn) && len(words) <= len(e)
}

func (e entry) String() string {
	return fmt.Sprintf("%s\t\t%s\t%s\t%s\t%s %s", e[0], e[1], e[2], e[3], e[4], e[5])
}

// matches compares some columns, or all if none is named. The order of options does not count.
func (e entry) matches(line string, columns ...column) bool {
	other, ok := parseEntry(line)
	for c := range columnCount {
		if len(columns) == 0 || slices.Contains(columns, c) {
			ok = ok && e.comparable(c) == other.comparable(c)
		}
	}
	return ok
}

func (e entry) comparable(c column) string {
	if c != optionsColumn {
		return e[c]
	}
	return strings.Join(slices.Sorted(strings.SplitSeq(e[c], ",")), ",")
}

// putIn adds e to an fstab, or puts it in place of the lines with the same key. The outcome is new, change or present.
func (e entry) putIn(text string, key []column, keepOld bool) (result, outcome string) {
	lines := slices.Collect(strings.Lines(text))
	switch {
	case !slices.ContainsFunc(lines, func(line string) bool { return e.matches(line, key...) }):
		return textedit.Append(text, e.String()), "new"
	case keepOld || slices.ContainsFunc(lines, func(line string) bool { return e.matches(line) }):
		return text, "present"
	}
	return systool.MapLines(text, func(line string) string {
		if e.matches(line, key...) {
			return e.String()
		}
		return line
	}), "change"
}

func (e entry) takeFrom(text string, key []column) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return e.matches(line, key...) }), "")
}
