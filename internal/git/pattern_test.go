//go:build linux

package git

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestValuePatternsSelectWhatGitSelects(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	config := func(args ...string) (string, int) {
		command := exec.Command("git", append([]string{"config", "--file", file}, args...)...)
		out, err := command.Output()
		if command.ProcessState == nil {
			t.Fatal(err)
		}
		return string(out), command.ProcessState.ExitCode()
	}
	values := []string{"", "a", "aab", "b", "d", "7", `\`, "]", "a.b", "a b", "a\nb", "x+?", "https://u:p@host/"}
	for _, text := range values {
		config("--add", "a.b", text)
	}
	for _, pattern := range []string{
		"a", "!a", "!", "^$", "^b", "a$", "a.b", `a\.b`, "^a+?b", "^a*?b", "^a{,2}b", "^a{2}", "^(a|b)$", `\d`, `[\d]`, `[\]`, "[]]", "[^]a]",
		"[[:digit:]]", "^[[:alpha:].]+$", "[+?]", `x\+\?`, `^\w+$`, `\s`, `\bb`, `:\/\/.*\@`, "(", "[a", `a\`, "[[:none:]]",
		"^*", "!^+a", "a$?", "^{1}a", `\b+a`, `\^*a`, "[^*]",
	} {
		out, code := config("--null", "--get-all", "a.b", pattern)
		matches, err := valueMatcher(pattern)
		if err != nil || code == InvalidPattern {
			if Code(err) != code {
				t.Errorf("%s: git exits with %d, and we have %v", pattern, code, err)
			}
			continue
		}
		want := strings.Split(out, "\x00")
		got := slices.DeleteFunc(slices.Clone(values), func(text string) bool { return !matches(text) })
		if want = want[:len(want)-1]; !slices.Equal(got, want) {
			t.Errorf("%s selects %q, and in git %q", pattern, got, want)
		}
	}
}

func TestARefusedPatternIsNotQuoted(t *testing.T) {
	for _, pattern := range []string{`(SECRET)\1`, `\<SECRET`, "[[=a=]]SECRET", "(SECRET"} {
		if _, err := valueMatcher(pattern); Code(err) != InvalidPattern || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
}
