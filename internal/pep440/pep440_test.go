package pep440

import (
	"cmp"
	"strings"
	"testing"
)

// The order and the answers are those of Python's packaging library.
const ascending = "1.0.dev1 1.0a1.dev2 1.0alpha1 1.0b2 1.0b2.post3 1.0c1 1.0 1.0+abc 1.0+5 1.0.post1.dev1 1.0-1 1.0.1 1.2 1.10 2.0rc1 v2 1!0.1"

func TestCompare(t *testing.T) {
	for i, a := range strings.Fields(ascending) {
		for j, b := range strings.Fields(ascending) {
			if got := Compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s gave %d", a, b, got)
			}
		}
	}
}

func TestAllows(t *testing.T) {
	for clauses, want := range map[string]string{
		"==1.0.0":    "1.0 1.0+abc 1.0+5",
		"==1.0+5":    "1.0+5",
		"==1.0.*":    "1.0.dev1 1.0a1.dev2 1.0alpha1 1.0b2 1.0b2.post3 1.0c1 1.0 1.0+abc 1.0+5 1.0.post1.dev1 1.0-1 1.0.1",
		"!=1.*":      "2.0rc1 v2 1!0.1",
		"~=1.0.0":    "1.0 1.0+abc 1.0+5 1.0.post1.dev1 1.0-1 1.0.1",
		"~=1.1":      "1.2 1.10",
		"<2":         "1.0.dev1 1.0a1.dev2 1.0alpha1 1.0b2 1.0b2.post3 1.0c1 1.0 1.0+abc 1.0+5 1.0.post1.dev1 1.0-1 1.0.1 1.2 1.10",
		"<1.0b2":     "1.0.dev1 1.0a1.dev2 1.0alpha1",
		">1.0":       "1.0.1 1.2 1.10 2.0rc1 v2 1!0.1",
		">1.0.post0": "1.0.post1.dev1 1.0-1 1.0.1 1.2 1.10 2.0rc1 v2 1!0.1",
		"<=1.0":      "1.0.dev1 1.0a1.dev2 1.0alpha1 1.0b2 1.0b2.post3 1.0c1 1.0 1.0+abc 1.0+5",
		">=1.2,<=2":  "1.2 1.10 2.0rc1 v2",
	} {
		r, err := ParseRequirement("A_b[x] " + clauses + "; os_name == 'posix'")
		var allowed []string
		for version := range strings.FieldsSeq(ascending) {
			if r.Allows(version) {
				allowed = append(allowed, version)
			}
		}
		if got := strings.Join(allowed, " "); err != nil || r.Name != "a-b" || got != want {
			t.Errorf("%s: name %q allows %q, error %v", clauses, r.Name, got, err)
		}
	}
}
