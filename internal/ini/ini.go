// Package ini edits INI files. The lines that an edit does not touch stay as they are.
package ini

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// File is an INI file that has been read. The section "" holds what comes before the first header.
type File struct {
	// NoSpaces leaves out the spaces around the separator in the lines that are written.
	NoSpaces bool

	path, encoding, separator, newline string
	text                               *textedit.File // nil if there is no file yet
	sections                           []*section
}

// A section is one run of lines under a header. Several may have the same name.
type section struct {
	name, header string
	entries      []entry
}

// An entry is an option with its continuation lines, or any other line, which has no key.
type entry struct{ raw, indent, key, value string }

// Open reads a file. One that is missing is empty.
func Open(path, separator, encoding string) (*File, error) {
	f := &File{path: path, encoding: encoding, separator: strings.TrimSpace(separator), sections: []*section{{}}}
	text, err := textedit.Open(path, encoding)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.newline = textedit.Newline("")
		return f, nil
	case err != nil:
		return nil, module.Errorf("Unable to open file '%s'. Exception: %s", path, module.OSErrorText(err))
	}
	f.text, f.newline = text, textedit.Newline(text.Text)
	for _, line := range textedit.Lines(text.Text) {
		f.parse(line)
	}
	return f, nil
}

func (f *File) parse(raw string) {
	s, bare := f.sections[len(f.sections)-1], strings.TrimSpace(raw)
	e, last := f.option(raw), len(s.entries)-1
	switch {
	case len(bare) > 2 && bare[0] == '[' && bare[len(bare)-1] == ']':
		f.sections = append(f.sections, &section{name: bare[1 : len(bare)-1], header: raw})
	case bare == "" || bare[0] == '#' || bare[0] == ';':
		s.entries = append(s.entries, entry{raw: raw})
	case last >= 0 && s.entries[last].key != "" && width(e.indent) > width(s.entries[last].indent):
		s.entries[last].raw += raw
		s.entries[last].value += "\n" + strings.TrimRight(raw, "\r\n")
	default:
		s.entries = append(s.entries, e)
	}
}

func width(indent string) int { return len(indent) + 3*strings.Count(indent, "\t") }

// option splits a line at its separator, if it has one.
func (f *File) option(raw string) entry {
	line := strings.TrimLeft(raw, " \t")
	e := entry{raw: raw, indent: raw[:len(raw)-len(line)]}
	at := strings.Index(line, f.separator)
	if f.separator == "" {
		at = strings.IndexAny(line, " \t")
	}
	if at > 0 {
		e.key = strings.TrimSpace(line[:at])
		e.value = strings.TrimRight(strings.TrimLeft(line[at+len(f.separator):], " \t"), "\r\n")
	}
	return e
}

// Section returns the options of a section, or nil if there is none. Of an option that is repeated, the last counts.
func (f *File) Section(name string) (options *value.Dict) {
	for _, s := range f.sections {
		if s.name != name {
			continue
		}
		if options == nil {
			options = value.NewDict()
		}
		for _, e := range s.entries {
			if e.key != "" {
				options.Set(e.key, e.value)
			}
		}
	}
	return options
}

// Dict returns the options outside any section, and each section as a dict.
func (f *File) Dict() *value.Dict {
	all := f.Section("")
	for _, s := range f.sections[1:] {
		all.Set(s.name, f.Section(s.name))
	}
	return all
}

func (f *File) render() string {
	var text strings.Builder
	open := false
	write := func(raw string) {
		if raw == "" {
			return
		}
		if open {
			text.WriteString(f.newline)
		}
		text.WriteString(raw)
		open = !strings.HasSuffix(raw, "\n") && !strings.HasSuffix(raw, "\r")
	}
	for _, s := range f.sections {
		write(s.header)
		for _, e := range s.entries {
			write(e.raw)
		}
	}
	return text.String()
}

// Save writes the file if it has changed.
func (f *File) Save() (err error) {
	switch text := f.render(); {
	case f.text != nil && text != f.text.Text:
		err = f.text.Save(text)
	case f.text == nil && text != "":
		data := []byte(text)
		if f.encoding != "" {
			data, err = textedit.Encode(text, f.encoding, "strict")
		}
		if err == nil {
			err = host.WriteFile(f.path, data, host.WriteOptions{FollowSymlinks: true})
		}
	}
	if err != nil {
		return module.Errorf("Unable to write file '%s'. Exception: %s", f.path, module.OSErrorText(err))
	}
	return nil
}

// RemoveOption takes an option out, and returns the value that it had or nil.
func (f *File) RemoveOption(name, key string) value.Value {
	old := f.Section(name).Get(key)
	for _, s := range f.sections {
		if s.name == name && old != nil {
			s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return e.key == key })
		}
	}
	if top := f.sections[0]; name == "" && old != nil && top.end() == 0 {
		top.entries = nil // the blank line that stood between it and the first header
	}
	return old
}

// RemoveSection takes a section out, and returns the options that it had or nil.
func (f *File) RemoveSection(name string) *value.Dict {
	if name == "" {
		return nil
	}
	old, wasLast := f.Section(name), f.sections[len(f.sections)-1].name == name
	f.sections = slices.DeleteFunc(f.sections, func(s *section) bool { return s.name == name })
	if last := f.sections[len(f.sections)-1]; wasLast {
		last.entries = last.entries[:last.end()]
	}
	return old
}

// end is where the blank lines at the end of a section begin.
func (s *section) end() int {
	n := len(s.entries)
	for n > 0 && strings.TrimSpace(s.entries[n-1].raw) == "" {
		n--
	}
	return n
}
