package aptsource

import (
	"slices"
	"strings"
)

// stanza is the lines of a deb822 paragraph, comments included, each with its end of line.
type stanza []string

// find returns where a field's lines start and end, or -1 twice.
func (s stanza) find(name string) (start, end int) {
	start = slices.IndexFunc(s, func(line string) bool {
		key, _, found := strings.Cut(line, ":")
		return found && strings.EqualFold(key, name)
	})
	if start < 0 {
		return -1, -1
	}
	end = start + 1
	for i := end; i < len(s) && strings.ContainsAny(s[i][:1], " \t#"); i++ {
		if s[i][0] != '#' {
			end = i + 1
		}
	}
	return start, end
}

func (s stanza) get(name string) string {
	start, end := s.find(name)
	if start < 0 {
		return ""
	}
	lines := slices.DeleteFunc(slices.Clone(s[start:end]), func(line string) bool { return line[0] == '#' })
	return strings.TrimSpace(strings.Join(lines, "")[len(name)+1:])
}

// with returns s with a field changed, added or, for "", removed.
func (s stanza) with(name, content string) stanza {
	var lines []string
	if content != "" {
		lines = slices.Collect(strings.Lines(name + ": " + content + "\n"))
	}
	start, end := s.find(name)
	if start < 0 {
		return append(s, lines...)
	}
	return slices.Replace(s, start, end, lines...)
}

func (s stanza) headerLength() int {
	if n := slices.IndexFunc(s, func(line string) bool { return line[0] != '#' }); n >= 0 {
		return n
	}
	return len(s)
}

// entry returns nil for a paragraph that is no source.
func (s stanza) entry(file string) *Entry {
	e := &Entry{
		File: file, Types: strings.Fields(s.get("Types")), URIs: strings.Fields(s.get("URIs")),
		Suites: strings.Fields(s.get("Suites")), Components: strings.Fields(s.get("Components")),
		Architectures: strings.Fields(s.get("Architectures")), SignedBy: s.get("Signed-By"),
		Trusted: isYes(s.get("Trusted")), Disabled: s.get("Enabled") != "" && !isYes(s.get("Enabled")),
	}
	if len(e.Types) == 0 || len(e.URIs) == 0 || len(e.Suites) == 0 {
		return nil
	}
	var comments []string
	for _, line := range s[:s.headerLength()] {
		comments = append(comments, strings.TrimRight(line[1:], "\r\n"))
	}
	e.Comment = strings.Join(comments, "\n")
	return e
}

// fields returns the names and contents of the fields that an Entry stands for.
func (e *Entry) fields() [][2]string {
	return [][2]string{
		{"Types", strings.Join(e.Types, " ")},
		{"URIs", strings.Join(e.URIs, " ")},
		{"Suites", strings.Join(e.Suites, " ")},
		{"Components", strings.Join(e.Components, " ")},
		{"Trusted", wordIf(e.Trusted, "yes")},
		{"Enabled", wordIf(e.Disabled, "no")},
		{"Signed-By", e.SignedBy},
		{"Architectures", strings.Join(e.Architectures, " ")},
	}
}

// editStanza rewrites those fields of text in which its entry, old, differs from now.
func editStanza(text string, old, now *Entry) string {
	s := stanza(slices.Collect(strings.Lines(terminated(text))))
	before := old.fields()
	for i, field := range now.fields() {
		if field != before[i] {
			s = s.with(field[0], field[1])
		}
	}
	if now.Comment != old.Comment {
		var header []string
		for line := range strings.Lines(terminated(now.Comment)) {
			header = append(header, "#"+strings.TrimPrefix(line, "#"))
		}
		s = slices.Replace(s, 0, s.headerLength(), header...)
	}
	return strings.Join(s, "")
}

// terminated ends the last line of a text.
func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
