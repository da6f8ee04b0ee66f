package pkgspec

import "testing"

// The orders are those of salt.utils.versions.version_cmp.
func TestCompareLoosely(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"1.10", "1.9", 1},
		{"1.0", "1.0.0", -1},
		{"01.2", "1.02", 0},
		{"2.0b1", "2.0", 1},
		{"1.0-rc1", "1.0.1", -1},
		{"19.00.00.0", "9.20", 1},
		{"latest", "99", 1},
		{"1.A", "1.a", -1},
		{"20240101123", "3", 1},
		{"Not Found", "1", 1},
		{"8u171", "8u91", 1},
	} {
		if got, back := CompareLoosely(c.a, c.b), CompareLoosely(c.b, c.a); got != c.want || back != -c.want {
			t.Errorf("%s against %s: got %d and back %d, want %d", c.a, c.b, got, back, c.want)
		}
	}
}
