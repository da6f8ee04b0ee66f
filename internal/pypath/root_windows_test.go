package pypath

import (
	"strings"
	"testing"
)

// file.absent and clean=True count on this, so that a name that renders as "/{{ nothing }}" does not empty a drive.
func TestEverySpellingOfADrivesTopIsARoot(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{"/", `\`, "//", `C:\`, "c:/", `\.`, dir + strings.Repeat("/..", 30)} {
		if !IsRoot(path) {
			t.Errorf("%s is taken for %s", path, Real(path))
		}
	}
	for _, path := range []string{dir, "/folder", "folder"} {
		if IsRoot(path) {
			t.Errorf("%s is taken for a root", path)
		}
	}
}
