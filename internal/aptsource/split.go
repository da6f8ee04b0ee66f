package aptsource

import (
	"slices"

	"pinch/internal/value"
)

// namesPlaces reports whether the settings speak for a whole stanza, rather than for the one line in it.
func (s Settings) namesPlaces() bool {
	return value.Truth(s.Types) || value.Truth(s.URIs) || value.Truth(s.Suites)
}

func (e *Entry) hasPlacesOf(other *Entry) bool {
	return SameSet(e.URIs, other.URIs) && SameSet(e.Suites, other.Suites)
}

// narrows reports whether e offers less than old did.
func (e *Entry) narrows(old *Entry) bool {
	return (e.Disabled && !old.Disabled) || len(without(old.Components, e.Components...)) > 0 ||
		(len(e.Architectures) > 0 && !SameSet(e.Architectures, old.Architectures))
}

// isolate moves a line that a stanza covers to a stanza of its own, just before the rest, and returns that.
// Sources go along with their binaries, but not binaries with their sources.
func (l *List) isolate(e, line *Entry) *Entry {
	e = l.splitOff(e, e.uriLike(line), func(e *Entry) *[]string { return &e.URIs })
	e = l.splitOff(e, line.Suites[0], func(e *Entry) *[]string { return &e.Suites })
	if line.Types[0] == "deb-src" {
		e = l.splitOff(e, "deb-src", func(e *Entry) *[]string { return &e.Types })
	}
	return e
}

// splitOff takes one item of a field out of a stanza, and returns a copy that has only that item.
// The copy has all other fields as they are written, keys and unknown options too.
func (l *List) splitOff(e *Entry, item string, field func(*Entry) *[]string) *Entry {
	one, rest := *e, *e
	*field(&one), *field(&rest) = []string{item}, without(*field(e), item)
	if len(*field(&rest)) == 0 || !slices.Contains(*field(e), item) {
		return e
	}
	for _, f := range l.files {
		if i := slices.IndexFunc(f.parts, func(p *part) bool { return p.entry == e }); i >= 0 {
			text := f.parts[i].text
			f.parts = slices.Replace(f.parts, i, i+1,
				&part{editStanza(text, e, &one), &one}, &part{text: "\n"}, &part{editStanza(text, e, &rest), &rest})
		}
	}
	return &one
}

func without(items []string, unwanted ...string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(unwanted, item) })
}
