//go:build unix

package sysctlmod

import "testing"

func TestWithSetting(t *testing.T) {
	for before, after := range map[string]string{
		"a.b=1\t2\n":                    "a.b=1\t2\n",
		"# a.b = 0\n# caf\xe9\na.bc=3":  "# a.b = 0\n# caf\xe9\na.bc=3\na.b = 1 2\n",
		"a.b = 1 2\r\n;x\r\n a.b=0\r\n": "a.b = 1 2\r\n;x\r\na.b = 1 2\r\n",
	} {
		if got := withSetting(before, "a.b", "1 2"); got != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}
