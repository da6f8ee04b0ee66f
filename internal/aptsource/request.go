package aptsource

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
)

const ppaHost = "http://ppa.launchpad.net/"

// IsPPA reports whether a repository is given as "ppa:owner/name".
func IsPPA(repo string) bool { return strings.HasPrefix(repo, "ppa:") }

// ParseRepo reads the name of a repository: a line or, on Ubuntu, a PPA.
func ParseRepo(repo string, grains *value.Dict) (*Entry, error) {
	line := repo
	if IsPPA(repo) {
		if !slices.Contains([]string{"Ubuntu", "Mint", "neon"}, grains.GetStr("os")) {
			return nil, module.Errorf(`cannot parse "ppa:" style repo definitions: %s`, repo)
		}
		line = "deb " + ppaHost + strings.TrimPrefix(repo, "ppa:") + "/ubuntu " + grains.GetStr("oscodename") + " main"
	}
	if e := ParseLine(line); e != nil && !strings.Contains(strings.TrimSpace(line), "\n") {
		return e, nil
	}
	return nil, module.Invalidf("Name %s is not valid. This must be the complete repo entry as seen in the sources file", repo)
}

// Settings are the keywords of pkg.mod_repo and pkgrepo.managed that override parts of a repository's line.
type Settings struct {
	File          string      `salt:"file,default=None"`
	CleanFile     bool        `salt:"clean_file,default=False"`
	URI           string      `salt:"uri,default=None"`
	Dist          string      `salt:"dist,default=None"`
	Types         value.Value `salt:"types,default=None"`
	URIs          value.Value `salt:"uris,default=None"`
	Suites        value.Value `salt:"suites,default=None"`
	Comps         value.Value `salt:"comps,default=None"`
	Architectures value.Value `salt:"architectures,default=None"`
	SignedBy      string      `salt:"signedby,default=None"`
	Trusted       value.Value `salt:"trusted,default=None"`
	Disabled      value.Value `salt:"disabled,default=None"`
	Enabled       value.Value `salt:"enabled,default=None"`
	Comments      value.Value `salt:"comments,default=None"`
}

// Edit is what it takes to bring a list in line with a repository's line and settings.
type Edit struct {
	// Old is nil if the repository is new.
	Old, New *Entry
	// Line names the part of New that was asked for.
	Line *Entry
	// Changed is false if the list meant the same before.
	Changed bool
}

// Apply makes the list have a repository as line and s describe it.
func (l *List) Apply(line *Entry, s Settings) (Edit, error) {
	edit := Edit{Line: s.onto(*line, false)}
	if s.File != "" { // if apt does not read that file, neither has Load, and it would get the line again
		if _, err := l.open(s.File); err != nil {
			return edit, err
		}
	}
	edit.Old = cmp.Or(l.Find(edit.Line), l.Find(line))
	if edit.Old == nil {
		fresh := *line
		fresh.File = s.File
		edit.New, edit.Changed = s.onto(fresh, fresh.isStanza()), true
		if err := l.add(edit.New); err != nil {
			return edit, err
		}
	} else {
		edit.New = s.onto(edit.Old.updatedBy(line), edit.Old.isStanza())
		if edit.New.narrows(edit.Old) && edit.New.hasPlacesOf(edit.Old) && !s.namesPlaces() {
			edit.Old = l.isolate(edit.Old, edit.Line)
			edit.New = s.onto(edit.Old.updatedBy(line), edit.Old.isStanza())
		}
		if edit.Changed = !edit.Old.means(edit.New); edit.Changed {
			l.replace(edit.Old, edit.New)
		} else {
			edit.New = edit.Old
		}
	}
	if !s.CleanFile {
		return edit, nil
	}
	if s.File == "" {
		return edit, module.Invalidf("clean_file needs the argument file")
	}
	dropped, err := l.keepOnly(s.File, edit.New)
	edit.Changed = edit.Changed || dropped
	return edit, err
}

// updatedBy returns e as a line would have it. What a line cannot say of a stanza, the stanza keeps.
func (e *Entry) updatedBy(line *Entry) Entry {
	if !e.isStanza() {
		updated := *line
		updated.File, updated.Comment = e.File, cmp.Or(line.Comment, e.Comment)
		return updated
	}
	updated := *e
	updated.Components, updated.Architectures, updated.Disabled = line.Components, line.Architectures, line.Disabled
	updated.SignedBy, updated.Trusted = cmp.Or(line.SignedBy, e.SignedBy), line.Trusted || e.Trusted
	return updated
}

func (s Settings) onto(e Entry, isStanza bool) *Entry {
	override := func(field *[]string, setting value.Value) {
		// The files part items at blanks, so an item with one would never read back as it was given.
		if items := strings.Fields(strings.Join(pkgjob.Split(setting), " ")); value.Truth(setting) && len(items) > 0 {
			*field = items
		}
	}
	if s.URI != "" && !slices.Contains(e.URIs, s.URI) {
		e.URIs = []string{s.URI}
	}
	if s.Dist != "" && !slices.Contains(e.Suites, s.Dist) {
		e.Suites = []string{s.Dist}
	}
	if isStanza {
		override(&e.Types, s.Types)
		override(&e.URIs, s.URIs)
		override(&e.Suites, s.Suites)
	}
	override(&e.Components, s.Comps)
	override(&e.Architectures, s.Architectures)
	e.SignedBy = cmp.Or(s.SignedBy, e.SignedBy)
	if !value.IsNone(s.Trusted) {
		e.Trusted = isYes(value.String(s.Trusted))
	}
	if !value.IsNone(s.Disabled) {
		e.Disabled = value.IsTrue(s.Disabled)
	} else if !value.IsNone(s.Enabled) {
		e.Disabled = !value.IsTrue(s.Enabled)
	}
	if !value.IsNone(s.Comments) {
		e.Comment = strings.Join(strings.Fields(strings.Join(value.Strings(s.Comments), " ")), " ")
	}
	return &e
}

// means reports whether two entries differ at most in order and spacing.
func (e *Entry) means(other *Entry) bool {
	plain := func(e *Entry) []string {
		rest := *e
		rest.Architectures = nil
		return rest.lineOptions()
	}
	return SameSet(e.Types, other.Types) && SameSet(e.URIs, other.URIs) && SameSet(e.Suites, other.Suites) &&
		SameSet(e.Components, other.Components) && SameSet(e.Architectures, other.Architectures) &&
		SameSet(plain(e), plain(other)) && e.Disabled == other.Disabled &&
		strings.TrimSpace(e.Comment) == strings.TrimSpace(other.Comment)
}

// Remove takes a line's components out of every entry for the same architectures that covers it. A stanza's other
// URIs and suites keep theirs. It returns the files that it changed.
func (l *List) Remove(line *Entry) (files []string) {
	for _, e := range l.Entries() {
		if !e.covers(line) || !SameSet(e.Architectures, line.Architectures) {
			continue
		}
		e = l.isolate(e, line)
		rest := *e
		rest.Components = slices.DeleteFunc(slices.Clone(e.Components), func(c string) bool {
			return len(line.Components) == 0 || slices.Contains(line.Components, c)
		})
		if len(rest.Components) == 0 {
			l.replace(e, nil)
		} else {
			l.replace(e, &rest)
		}
		files = append(files, e.File)
	}
	return slices.Compact(files)
}
