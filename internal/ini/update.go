package ini

import (
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Change describes the change of one option or section. Nil means that it is absent.
func Change(before, after value.Value) *value.Dict {
	return value.DictOf("before", value.OrNone(before), "after", value.OrNone(after))
}

// Update sets options: a dict under a key is a section, and anything else an option outside the sections.
// It returns what has changed.
func (f *File) Update(wanted *value.Dict) (*value.Dict, error) {
	changes := value.NewDict()
	for key, v := range wanted.All() {
		name := value.String(key)
		options, isSection := v.(*value.Dict)
		if !isSection {
			name, options = "", value.DictOf(name, v)
		}
		isNew := f.Section(name) == nil
		if isNew {
			f.addSection(name)
		}
		changed, err := f.setAll(name, options)
		switch {
		case err != nil:
			return nil, err
		case name == "":
			changes.Update(changed)
		case isNew:
			changes.Set(name, Change(nil, f.Section(name)))
		case changed.Len() > 0:
			changes.Set(name, changed)
		}
	}
	return changes, nil
}

func (f *File) setAll(name string, options *value.Dict) (*value.Dict, error) {
	changes, current := value.NewDict(), f.Section(name)
	for k, v := range options.All() {
		key, text := value.String(k), value.String(v)
		if _, nested := v.(*value.Dict); nested || strings.ContainsAny(name+key, "\r\n") {
			return nil, module.Errorf("Option %s of section %s cannot be written to an INI file", value.Repr(k), value.Repr(value.Str(name)))
		}
		if old := current.Get(key); old != value.Str(text) {
			changes.Set(key, Change(old, value.Str(text)))
			f.set(name, key, text)
		}
	}
	return changes, nil
}

func (f *File) addSection(name string) {
	if last := f.sections[len(f.sections)-1]; last.end() == len(last.entries) && (last.header != "" || len(last.entries) > 0) {
		last.entries = append(last.entries, entry{raw: f.newline})
	}
	f.sections = append(f.sections, &section{name: name, header: "[" + name + "]" + f.newline})
}

func (f *File) line(indent, key, text string) entry {
	separator := " " + f.separator + " "
	if f.separator == "" {
		separator = " "
	} else if f.NoSpaces {
		separator = f.separator
	}
	return entry{indent + key + separator + strings.ReplaceAll(text, "\n", f.newline) + f.newline, indent, key, text}
}

func (f *File) set(name, key, text string) {
	var first *section
	for _, s := range slices.Backward(f.sections) {
		if s.name != name {
			continue
		}
		first = s
		for i, e := range slices.Backward(s.entries) {
			if e.key == key {
				s.entries[i] = f.line(e.indent, key, text)
				return
			}
		}
	}
	f.add(first, key, text)
	if first.name == "" && len(first.entries) == 1 && len(f.sections) > 1 {
		first.entries = append(first.entries, entry{raw: f.newline})
	}
}

// add puts a new option in the place of its commented-out form, or else last. The line below must not become its continuation.
func (f *File) add(s *section, key, text string) {
	for i, e := range s.entries {
		if !strings.HasPrefix(e.raw, "#") || f.option(strings.TrimLeft(e.raw, "#")).key != key {
			continue
		}
		if indent := s.indentAt(i); i+1 == len(s.entries) || width(s.entries[i+1].indent) <= width(indent) {
			s.entries[i] = f.line(indent, key, text)
			return
		}
	}
	s.entries = slices.Insert(s.entries, s.end(), f.line(s.indentAt(s.end()), key, text))
}

// indentAt is that of the first option, unless a line with it would continue the option above.
func (s *section) indentAt(at int) string {
	first := slices.IndexFunc(s.entries, func(e entry) bool { return e.key != "" })
	if first < 0 {
		return ""
	}
	indent := s.entries[first].indent
	if at > 0 && s.entries[at-1].key != "" && width(s.entries[at-1].indent) < width(indent) {
		return s.entries[at-1].indent
	}
	return indent
}
