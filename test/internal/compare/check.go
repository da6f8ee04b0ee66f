//go:build unix

package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

func (c *Case) check(t *testing.T, salt, pinch outcome) {
	for i, s := range c.steps {
		if problem := c.checkStep(s, salt.Steps[i], pinch.Steps[i]); problem != "" {
			t.Errorf("line %d: %s %s\n%s", s.line, s.verb, s.text, problem)
		}
	}
	if difference := Diff(c.describeFiles(salt.Files), c.describeFiles(pinch.Files)); difference != "" {
		t.Errorf("the files left differ:\n%s", difference)
	}
}

// Diff shows how Pinch's text differs from Salt's, or returns "".
func Diff(salt, pinch string) string {
	return string(diff.Diff("salt", []byte(salt+"\n"), "pinch", []byte(pinch+"\n")))
}

func (c *Case) checkStep(s *step, salt, pinch stepOutput) string {
	want, got := c.describe(s, salt), c.describe(s, pinch)
	for _, pattern := range s.expect {
		if !pattern.MatchString(got) {
			return fmt.Sprintf("Pinch's output does not match %s:\n%s", pattern, got)
		}
	}
	switch {
	case s.differs != nil && want == got:
		return "Pinch does not differ from Salt:\n" + got
	case s.differs != nil && !s.differs.MatchString(got):
		return fmt.Sprintf("Pinch's output does not match %s:\n%s", s.differs, got)
	case s.differs != nil:
		return ""
	case s.fails && (salt.Code == 0 || salt.Code != pinch.Code || strings.Contains(got, crashed)):
		return fmt.Sprintf("both must fail, with one exit code\nSalt: %s\nPinch: %s", want, got)
	case s.fails:
		return ""
	case s.verb == "call" && salt.Code == 255 && len(s.expect) == 0:
		return "Salt lacks this function, so the step proves nothing: " + want
	case s.verb == "sh" && salt.Code != 0 && len(s.expect) == 0:
		return "the command fails under Salt; if it should, expect its exit code:\n" + want + salt.Stderr
	}
	return Diff(want, got)
}

// crashed is in the text of a function that panicked, which never counts as failing well.
const crashed = "runtime error: "

// describe is the text that is compared: the exit code and the output, less what changes from run to run.
func (c *Case) describe(s *step, out stepOutput) string {
	text := out.Stdout
	switch {
	case s.verb == "call" && json.Valid([]byte(text)):
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		text = c.canonical(s, decoder)
	case s.verb == "call":
		text = out.Stderr // standard output holds at most the function's documentation
	case s.verb == "raw":
		text += out.Stderr
	}
	return fmt.Sprintf("exit %d\n%s", out.Code, c.mask(text))
}

// traceback runs up to the message of the exception, which is all that Pinch can match.
var traceback = regexp.MustCompile(`Traceback \(most recent call last\):\n(?s:.*\n)?(?:  .*\n)[\w.]+(?:Error|Exception|Timeout): `)

var pythonWarning = regexp.MustCompile(`(?m)^.*\.py:\d+: \w+Warning: .*\n  .*\n`)

func (c *Case) mask(text string) string {
	text = pythonWarning.ReplaceAllString(text, "")
	text = traceback.ReplaceAllString(text, "")
	for _, mask := range c.masks {
		text = mask.ReplaceAllString(text, "<masked>")
	}
	return text
}

// canonical prints the next value of a valid JSON text with one item to a line.
func (c *Case) canonical(s *step, decoder *json.Decoder) string {
	token, _ := decoder.Token()
	start, isContainer := token.(json.Delim)
	if text, ok := token.(string); ok {
		return fmt.Sprintf("%q", c.mask(text))
	} else if token == nil {
		return "null"
	} else if !isContainer {
		return fmt.Sprint(token)
	}

	var items []string
	for decoder.More() {
		if start == '[' {
			items = append(items, c.canonical(s, decoder))
			continue
		}
		key, _ := decoder.Token()
		item := c.canonical(s, decoder)
		if slices.Contains(c.droppedKeys, key.(string)) {
			continue
		}
		if slices.Contains(c.ignoredKeys, key.(string)) {
			item = "<ignored>"
		}
		items = append(items, fmt.Sprintf("%q: %s", key, item))
	}
	end, _ := decoder.Token()
	if len(items) == 0 {
		return fmt.Sprintf("%v%v", start, end)
	}
	if (start == '{' && !s.ordered) || (start == '[' && s.unordered) {
		slices.Sort(items)
	}
	return fmt.Sprintf("%v\n  %s\n%v", start, strings.ReplaceAll(strings.Join(items, "\n"), "\n", "\n  "), end)
}

func (c *Case) describeFiles(files map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !c.ignoresFile(name) {
			fmt.Fprintf(&text, "-- %s %s<end>\n", name, files[name])
		}
	}
	return c.mask(text.String())
}

func (c *Case) ignoresFile(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range c.ignoredFiles {
			if matched, _ := path.Match(pattern, name); matched {
				return true
			}
		}
	}
	return false
}
