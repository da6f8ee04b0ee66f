//go:build unix

package sysctlmod

import (
	"strings"
	"testing"

	"pinch/internal/systool"
)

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

// FuzzWithSetting holds that the last word on the parameter is ours, that a second run changes nothing, and that other lines stay.
func FuzzWithSetting(f *testing.F) {
	f.Add("# a.b = 0\r\n a.b=0\r\n;caf\xe9\r\nc = 1", "1\t2")
	f.Add("", "")
	f.Fuzz(func(t *testing.T, text, wanted string) {
		if systool.OneLine(wanted) != nil {
			return
		}
		split := func(text string) (last, others string) {
			last = "unset"
			for line := range strings.Lines(text) {
				if name, setting, ok := parseLine(line); ok && name == "a.b" {
					last = "=" + strings.Join(strings.Fields(setting), " ")
				} else {
					others += line
				}
			}
			return last, strings.TrimRight(others, "\r\n")
		}
		once := withSetting(text, "a.b", wanted)
		_, before := split(text)
		if last, after := split(once); last != "="+strings.Join(strings.Fields(wanted), " ") || after != before || withSetting(once, "a.b", wanted) != once {
			t.Errorf("it became %q", once)
		}
	})
}
