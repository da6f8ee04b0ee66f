//go:build unix

package iptablesmod

import (
	"strings"
	"testing"
)

// FuzzParseRules checks that a damaged file is either read, or refused with its name and line.
func FuzzParseRules(f *testing.F) {
	for _, rule := range []string{"-A", "-A INPUT !", "-A INPUT ! --comment", `-A INPUT --comment "open`, "-A OTHER -j DROP", ":", ":X"} {
		f.Add("*filter\n:INPUT ACCEPT [0:0]\n" + rule)
		f.Add(rule)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseRules("rules.v4", text); err != nil && !strings.HasPrefix(err.Error(), "rules.v4, line ") {
			t.Errorf("the error names no line: %v", err)
		}
	})
}
