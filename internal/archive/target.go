package archive

import (
	"os"
	"path/filepath"

	"pinch/internal/pypath"
)

// Target is the folder that an archive goes into. Every change goes through an os.Root, so it stays inside even if
// someone swaps a folder for a link meanwhile.
type Target struct {
	root *os.Root
	dir  string // without links
}

// OpenTarget opens a folder that exists.
func OpenTarget(dir string) (*Target, error) {
	dir = pypath.Real(dir)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Target{root, dir}, nil
}

// Close lets go of the folder.
func (t *Target) Close() { t.root.Close() }

// place returns where a member belongs, relative to the folder. A leading slash is dropped, as tar does.
func (t *Target) place(name string) (string, error) {
	full := filepath.Join(t.dir, name)
	if climbs(filepath.ToSlash(name)) {
		return "", outsideError(name)
	}
	if full == t.dir {
		return ".", nil
	}
	return t.inside(name, filepath.Join(pypath.Real(filepath.Dir(full)), filepath.Base(full)))
}

// inside makes a path without links relative. An os.Root alone would refuse even an absolute link that stays inside.
func (t *Target) inside(name, resolved string) (string, error) {
	relative, err := filepath.Rel(t.dir, resolved)
	if err != nil || !filepath.IsLocal(relative) {
		return "", outsideError(name)
	}
	return relative, nil
}

// Check refuses names that links already in the folder lead out of it, for when another program is to unpack them.
func (t *Target) Check(l Listing) error {
	for _, name := range l.All() {
		if _, err := t.place(name); err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes what is in a member's place. The folder itself stays.
func (t *Target) Remove(name string) error {
	place, err := t.place(name)
	if err != nil || place == "." {
		return err
	}
	return t.root.RemoveAll(place)
}
