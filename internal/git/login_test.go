package git

import (
	"testing"
)

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]Address{
		"https://u:p%40ss@host:8443/a@b.git": {"https://host:8443/a@b.git", Login{"https://host:8443", "u", "p@ss"}},
		"https://u:p@ss@host/r":              {"https://host/r", Login{"https://host", "u", "p@ss"}},
		"http://token@host":                  {"http://host", Login{"http://host", "token", ""}},
		"https://host/a@b":                   {URL: "https://host/a@b"},
		"ssh://git@host/r":                   {URL: "ssh://git@host/r"},
		"git@host:r":                         {URL: "git@host:r"},
	} {
		if got := ParseAddress(text); got != want {
			t.Errorf("%s gave %#v", text, got)
		}
	}
}
