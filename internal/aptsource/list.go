package aptsource

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/host"
)

// Dir is where apt keeps its configuration.
const Dir = "/etc/apt"

// List is all of a host's sources. Changes reach the disk with Save.
type List struct {
	dir   string
	files []*file
}

type file struct {
	path, saved string
	parts       []*part
}

// part is an entry with its text, or text between entries.
type part struct {
	text  string
	entry *Entry
}

// Load reads sources.list and sources.list.d under dir.
func Load(dir string) (*List, error) {
	paths := []string{filepath.Join(dir, "sources.list")}
	entries, err := os.ReadDir(filepath.Join(dir, "sources.list.d"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); !entry.IsDir() && (ext == ".list" || ext == ".sources") {
			paths = append(paths, filepath.Join(dir, "sources.list.d", entry.Name()))
		}
	}
	l := &List{dir: dir}
	for _, path := range paths {
		if _, err := l.open(path); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// open returns a file of the list, which it reads and adds if need be. One that does not exist is empty.
func (l *List) open(path string) (*file, error) {
	path = filepath.Clean(path)
	if i := slices.IndexFunc(l.files, func(f *file) bool { return f.path == path }); i >= 0 {
		return l.files[i], nil
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &file{path: path, saved: string(data)}
	if strings.HasSuffix(path, ".sources") {
		f.parseStanzas()
	} else {
		f.parseLines()
	}
	l.files = append(l.files, f)
	return f, nil
}

func (f *file) parseLines() {
	for line := range strings.Lines(f.saved) {
		entry := ParseLine(line)
		if entry != nil {
			entry.File = f.path
		}
		f.parts = append(f.parts, &part{line, entry})
	}
}

func (f *file) parseStanzas() {
	var lines stanza
	flush := func(gap string) {
		f.parts = append(f.parts, &part{strings.Join(lines, ""), lines.entry(f.path)}, &part{text: gap})
		lines = nil
	}
	for line := range strings.Lines(f.saved) {
		if strings.TrimSpace(line) == "" {
			flush(line)
		} else {
			lines = append(lines, line)
		}
	}
	flush("")
}

func (f *file) text() string {
	var text strings.Builder
	for _, p := range f.parts {
		text.WriteString(p.text)
	}
	return text.String()
}

// Entries returns every entry, the disabled ones too. The caller must not change them.
func (l *List) Entries() []*Entry {
	var entries []*Entry
	for _, f := range l.files {
		for _, p := range f.parts {
			if p.entry != nil {
				entries = append(entries, p.entry)
			}
		}
	}
	return entries
}

// Find returns the entry that covers a line, or nil. Of several it prefers an enabled one, and then one for the
// same architectures.
func (l *List) Find(line *Entry) *Entry {
	rank := func(e *Entry) (drawbacks int) {
		if e.Disabled {
			drawbacks += 2
		}
		if !SameSet(e.Architectures, line.Architectures) {
			drawbacks++
		}
		return drawbacks
	}
	found := slices.DeleteFunc(l.Entries(), func(e *Entry) bool { return !e.covers(line) })
	if len(found) == 0 {
		return nil
	}
	return slices.MinFunc(found, func(a, b *Entry) int { return rank(a) - rank(b) })
}

// AsWritten returns a line as the list has it, with its spelling and options, or nil if the list lacks it.
func (l *List) AsWritten(line *Entry) *Entry {
	e := l.Find(line)
	if e == nil {
		return nil
	}
	written := *e
	written.Types, written.URIs, written.Suites = line.Types, []string{e.uriLike(line)}, line.Suites
	return &written
}

// add puts an entry at the end of its File, or of sources.list if it has none.
func (l *List) add(e *Entry) error {
	if e.File == "" {
		e.File = filepath.Join(l.dir, "sources.list")
	}
	f, err := l.open(e.File)
	if err != nil {
		return err
	}
	before := f.text()
	gap, text := terminated(before)[len(before):], e.Line()+"\n"
	if e.isStanza() {
		gap += wordIf(before != "" && !strings.HasSuffix(before, "\n\n"), "\n")
		text = editStanza("", &Entry{}, e)
	}
	f.parts = append(f.parts, &part{text: gap}, &part{text, e})
	return nil
}

// replace puts now in the place of an entry of the list or, if now is nil, removes that.
func (l *List) replace(old, now *Entry) {
	for _, f := range l.files {
		i := slices.IndexFunc(f.parts, func(p *part) bool { return p.entry == old })
		switch {
		case i < 0:
		case now == nil && old.isStanza():
			f.parts = slices.Delete(f.parts, i, min(i+2, len(f.parts))) // with the blank line after it
		case now == nil:
			f.parts = slices.Delete(f.parts, i, i+1)
		case old.isStanza():
			f.parts[i] = &part{editStanza(f.parts[i].text, old, now), now}
		case old.Line() != now.Line():
			f.parts[i] = &part{now.Line() + "\n", now}
		}
	}
}

// keepOnly drops everything from a file but one entry, which need not be in it. It reports whether that drops
// an entry that was enabled.
func (l *List) keepOnly(path string, keep *Entry) (dropped bool, err error) {
	f, err := l.open(path)
	if err != nil {
		return false, err
	}
	f.parts = slices.DeleteFunc(f.parts, func(p *part) bool {
		other := p.entry == nil || p.entry != keep
		dropped = dropped || (other && p.entry != nil && !p.entry.Disabled)
		return other
	})
	return dropped, nil
}

// Save writes the files that have changed.
func (l *List) Save() error {
	for _, f := range l.files {
		if text := f.text(); text != f.saved {
			if err := host.WriteFile(f.path, []byte(text), host.WriteOptions{FollowSymlinks: true}); err != nil {
				return err
			}
			f.saved = text
		}
	}
	return nil
}
