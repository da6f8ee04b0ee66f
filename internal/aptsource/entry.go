// Package aptsource reads and edits apt's sources, in one-line and deb822 form. An edit keeps the bytes that it
// does not touch.
package aptsource

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/value"
)

// Entry is a line of a .list file, or a stanza of a .sources file. Only a stanza has more than one type, URI or suite.
type Entry struct {
	File                                           string
	Types, URIs, Suites, Components, Architectures []string
	SignedBy                                       string
	Trusted, Disabled                              bool
	Comment                                        string

	// options are all the options of a line, in their order. The fields above override theirs.
	options []string
}

// isStanza reports whether e is in deb822 form.
func (e *Entry) isStanza() bool { return strings.HasSuffix(e.File, ".sources") }

// ParseLine reads a one-line entry, which may be commented out. It returns nil for any other line.
func ParseLine(line string) *Entry {
	e := &Entry{}
	line, e.Disabled = strings.CutPrefix(strings.TrimSpace(line), "#")
	line, e.Comment, _ = strings.Cut(line, "#")
	words := splitWords(line)
	if len(words) < 3 || (words[0] != "deb" && words[0] != "deb-src") {
		return nil
	}
	e.Types, words = words[:1], words[1:]
	if words[0][0] == '[' {
		options, rest, _ := strings.Cut(words[0][1:], "]")
		if rest != "" {
			return nil
		}
		e.options, words = strings.Fields(options), words[1:]
	}
	if len(words) < 2 || !strings.Contains(words[0], ":") {
		return nil
	}
	e.URIs, e.Suites, e.Components = words[:1], words[1:2], words[2:]
	for _, option := range e.options {
		switch name, setting, _ := strings.Cut(option, "="); name {
		case "arch":
			e.Architectures = strings.Split(setting, ",")
		case "signed-by":
			e.SignedBy = setting
		case "trusted":
			e.Trusted = isYes(setting)
		}
	}
	return e
}

// splitWords splits at spaces outside brackets, which hold options or the label of a disc.
func splitWords(line string) []string {
	inBrackets := false
	return strings.FieldsFunc(line, func(r rune) bool {
		inBrackets = r == '[' || (inBrackets && r != ']')
		return !inBrackets && (r == ' ' || r == '\t')
	})
}

func isYes(text string) bool {
	return slices.Contains([]string{"yes", "true", "with", "on", "enable", "1"}, strings.ToLower(text))
}

// Line returns the first type, URI and suite of e in one-line form.
func (e *Entry) Line() string {
	var words []string
	if e.Disabled {
		words = append(words, "#")
	}
	words = append(words, e.Types[0])
	if options := e.lineOptions(); len(options) > 0 {
		words = append(words, "["+strings.Join(options, " ")+"]")
	}
	words = slices.Concat(words, e.URIs[:1], e.Suites[:1], e.Components)
	if e.Comment != "" && !e.isStanza() {
		words = append(words, "#"+e.Comment)
	}
	return strings.Join(words, " ")
}

func (e *Entry) lineOptions() []string {
	options := slices.Clone(e.options)
	set := func(name, setting string) {
		i := slices.IndexFunc(options, func(option string) bool { return strings.HasPrefix(option, name+"=") })
		switch {
		case i >= 0 && setting == "":
			options = slices.Delete(options, i, i+1)
		case i >= 0:
			options[i] = name + "=" + setting
		case setting != "":
			options = append(options, name+"="+setting)
		}
	}
	set("arch", strings.Join(e.Architectures, ","))
	set("signed-by", e.SignedBy)
	set("trusted", wordIf(e.Trusted, "yes"))
	return options
}

func wordIf(on bool, word string) string {
	if on {
		return word
	}
	return ""
}

// covers reports whether e has the type, URI and suite of a line, and one of its components if it names any.
func (e *Entry) covers(line *Entry) bool {
	return slices.Contains(e.Types, line.Types[0]) && slices.Contains(e.Suites, line.Suites[0]) && e.uriLike(line) != "" &&
		(len(line.Components) == 0 || slices.ContainsFunc(line.Components, func(c string) bool { return slices.Contains(e.Components, c) }))
}

// uriLike returns e's spelling of a line's URI, or "".
func (e *Entry) uriLike(line *Entry) string {
	for _, uri := range e.URIs {
		if canonicalURI(uri) == canonicalURI(line.URIs[0]) {
			return uri
		}
	}
	return ""
}

// canonicalURI knows that Launchpad's archives have moved, and that tools write either address.
func canonicalURI(uri string) string {
	return strings.TrimRight(strings.Replace(uri, "https://ppa.launchpadcontent.net/", ppaHost, 1), "/")
}

// SameSet reports whether two lists have the same items, in any order.
func SameSet(a, b []string) bool {
	return slices.Equal(slices.Compact(slices.Sorted(slices.Values(a))), slices.Compact(slices.Sorted(slices.Values(b))))
}

// Records describes e as pkg.list_repos does: once for each URI, suite and type.
func (e *Entry) Records() []*value.Dict {
	var records []*value.Dict
	for _, uri := range e.URIs {
		for _, suite := range e.Suites {
			for _, kind := range e.Types {
				records = append(records, e.record(kind, uri, suite))
			}
		}
	}
	return records
}

// RecordFor describes the part of e that covers a line, as pkg.get_repo does.
func (e *Entry) RecordFor(line *Entry) *value.Dict {
	return e.record(line.Types[0], cmp.Or(e.uriLike(line), e.URIs[0]), line.Suites[0])
}

func (e *Entry) record(kind, uri, suite string) *value.Dict {
	one := *e
	one.Types, one.URIs, one.Suites = []string{kind}, []string{uri}, []string{suite}
	var signedBy value.Value = value.Str(e.SignedBy)
	if e.SignedBy == "" && e.isStanza() {
		signedBy = value.None
	}
	return value.DictOf("file", e.File, "comps", e.Components, "disabled", e.Disabled, "enabled", !e.Disabled,
		"dist", suite, "suites", e.Suites, "type", kind, "types", e.Types, "uri", uri, "uris", e.URIs,
		"line", one.Line(), "architectures", e.Architectures, "signedby", signedBy)
}
