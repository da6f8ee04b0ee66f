package safepath

import (
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// windowsForms are ordinary names elsewhere.
func windowsForms() []string {
	return []string{`..\up`, `a\..\..\up`, `a\..`, `\top`, `C:\top`, "C:top", `\\server\share\a`, `\\?\C:\a`, "a:stream", "NUL", "a/con", "COM1/a", "a/.. ", "..."}
}

func TestIsBelow(t *testing.T) {
	cases := map[string]bool{"a": true, "a/../b": true, "..a/é b": true, "": false, ".": false, "a/..": false, "../a": false, "a/../../b": false, "/a": false, "a\x00": false}
	for _, name := range windowsForms() {
		cases[name] = runtime.GOOS != "windows"
	}
	for name, want := range cases {
		if IsBelow(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}

func FuzzNames(f *testing.F) {
	for _, seed := range append(windowsForms(), ".", "..", "/../../up", "a/../../up", "\x00", "CON.job") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name := Name(text)
		if back, err := url.QueryUnescape(name); back != text || text != "" && !IsBelow(name) || strings.ContainsAny(name, `/\:`) {
			t.Errorf("its name is %q, %v", name, err)
		}
		if inside, err := filepath.Rel("dir", Under("dir", text)); err != nil || inside != "." && !IsBelow(inside) {
			t.Errorf("its place is %q, %v", inside, err)
		}
	})
}
