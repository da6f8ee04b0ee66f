package textedit

import (
	"slices"
	"strings"

	"pinch/internal/value"
)

// KeyValues is the edit of file.keyvalue.
type KeyValues struct {
	Wanted    *value.Dict
	Separator string
	// Count is how many lines a key should have; further ones are removed. A negative count keeps them all.
	Count int
	// Uncomment holds the characters that may precede a key, and that are taken off. Nil means white space.
	Uncomment              *string
	FoldKeys, FoldValues   bool // compare without regard to case
	Append, Prepend, Prune bool
}

// KeyValueEdit is the outcome of KeyValues.
type KeyValueEdit struct {
	Lines           []string // the new text
	Diff            []string // in the form that Salt has for this edit alone
	Changed, Pruned int
}

// keyValueEditor is a KeyValues at work.
type keyValueEditor struct {
	KeyValues
	KeyValueEdit
	newline string
	seen    map[string]int
}

// Apply returns the edited text and an account of it.
func (k KeyValues) Apply(text string) KeyValueEdit {
	ed := &keyValueEditor{KeyValues: k, newline: Newline(text), seen: map[string]int{}}
	var pruned []string
	for _, line := range Lines(text) {
		if k.Prune && !ed.startsWithKey(ed.uncommented(line)) {
			pruned = append(pruned, line)
		} else {
			ed.Lines = append(ed.Lines, ed.edit(line))
		}
	}
	ed.addMissing()
	for _, line := range pruned {
		ed.Diff = slices.Insert(ed.Diff, min(1, len(ed.Diff)), "- "+line)
	}
	ed.Pruned = len(pruned)
	return ed.KeyValueEdit
}

func (ed *keyValueEditor) uncommented(line string) string {
	if ed.Uncomment == nil {
		return trimIndent(line)
	}
	return strings.TrimLeft(line, *ed.Uncomment)
}

func folded(text string, fold bool) string {
	if fold {
		return strings.ToLower(text)
	}
	return text
}

func (ed *keyValueEditor) startsWithKey(line string) bool {
	return slices.ContainsFunc(ed.Wanted.Keys(), func(key value.Value) bool {
		return strings.HasPrefix(folded(line, ed.FoldKeys), folded(value.String(key), ed.FoldKeys))
	})
}

// edit returns what becomes of a line, which may be nothing.
func (ed *keyValueEditor) edit(line string) string {
	bare := ed.uncommented(line)
	lineKey, lineValue, isPair := strings.Cut(bare, ed.Separator)
	for key, wanted := range ed.Wanted.Fields() {
		if !isPair || folded(lineKey, ed.FoldKeys) != folded(key, ed.FoldKeys) {
			continue
		}
		needed, surplus := ed.seen[key] < ed.Count, ed.Count >= 0 && ed.seen[key] >= ed.Count
		ed.seen[key]++
		right := folded(strings.TrimSpace(lineValue), ed.FoldValues) == folded(strings.TrimSpace(value.String(wanted)), ed.FoldValues)
		switch commented := bare != line; {
		case commented && !needed, !commented && right && !surplus:
			return line
		case surplus:
			ed.Diff, ed.Changed = append(ed.Diff, "- "+line), ed.Changed+1
			return ""
		}
		fresh := ed.lineFor(lineKey, wanted)
		shown := fresh
		if _, isText := wanted.(value.Str); !isText {
			shown = endLine(fresh, " (from "+wanted.TypeName()+" type)\n")
		}
		ed.Diff, ed.Changed = append(ed.Diff, "- "+line, "+ "+shown), ed.Changed+1
		return fresh
	}
	return line
}

func (ed *keyValueEditor) lineFor(key string, wanted value.Value) string {
	return key + ed.Separator + value.String(wanted) + ed.newline
}

func (ed *keyValueEditor) addMissing() {
	var lines, shown []string
	for key, wanted := range ed.Wanted.Fields() {
		if ed.seen[key] < ed.Count {
			line := ed.lineFor(key, wanted)
			lines, shown = append(lines, line), append(shown, "+ "+line)
		}
	}
	switch {
	case len(lines) == 0 || (!ed.Append && !ed.Prepend):
		return
	case ed.Append:
		ed.Lines = append([]string{Append(strings.Join(ed.Lines, ""))}, lines...)
		ed.Diff = slices.Concat(ed.Diff, []string{"- <EOF>\n"}, shown, []string{"+ <EOF>\n"})
	default:
		slices.Reverse(lines)
		slices.Reverse(shown)
		ed.Lines, ed.Diff = append(lines, ed.Lines...), slices.Concat([]string{"  <SOF>\n"}, shown, ed.Diff)
	}
	ed.Changed += len(lines)
}
