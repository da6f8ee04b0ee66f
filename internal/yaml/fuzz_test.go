package yaml

import (
	"strings"
	"testing"

	"pinch/internal/value"
)

// FuzzScalar holds that what a plain scalar loads as, be it a number, a truth value or text, comes back from a dump.
func FuzzScalar(f *testing.F) {
	for _, seed := range []string{"0644", "0o17", "-0x_1F", "0b1", "22:22", "1:30.5", "1e3", "1.e+3", "-.inf", ".NaN", "yes", "~", "2026-01-02", "1_000", "=", "<<"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		loaded, err := Load("- " + text)
		if err != nil || strings.ContainsAny(text, "!\r\n") {
			return
		}
		dumped, err := Dump(loaded, DumpOptions{})
		if err != nil {
			t.Fatal(err)
		}
		back, err := Load(dumped)
		if again, _ := Dump(back, DumpOptions{}); err != nil || !strings.Contains(dumped, ".nan") && !value.Equal(back, loaded) {
			t.Errorf("%s was dumped as %q and came back as %q, %v", value.Repr(loaded), dumped, again, err)
		}
	})
}
