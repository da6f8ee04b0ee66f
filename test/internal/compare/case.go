//go:build unix

// Package compare runs the same steps under real Salt and under Pinch, and compares returns, exit codes and the
// files left. docs/testing.md gives the format of a case.
package compare

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Case is one scenario.
type Case struct {
	// Settings are the case's "set NAME VALUE" lines.
	Settings map[string]string

	steps        []*step
	files        []txtar.File
	masks        []*regexp.Regexp
	ignoredKeys  []string
	droppedKeys  []string
	ignoredFiles []string
}

type step struct {
	line       int
	verb, text string

	fails, ordered, unordered bool
	differs                   *regexp.Regexp
	expect                    []*regexp.Regexp
}

// parse reads a case from its txtar text.
func parse(data []byte) (*Case, error) {
	archive := txtar.Parse(data)
	c := &Case{
		Settings:    map[string]string{"salt": "3008"},
		files:       archive.Files,
		ignoredKeys: []string{"start_time", "duration", "pid", "__pub_pid", "__pub_jid"},
	}
	for i, line := range strings.Split(string(archive.Comment), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		verb, text, _ := strings.Cut(line, " ")
		if err := c.addLine(i+1, verb, strings.TrimSpace(text)); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(c.steps) == 0 {
		return nil, errors.New("the case has no steps")
	}
	return c, nil
}

func (c *Case) addLine(line int, verb, text string) error {
	switch verb {
	case "call", "raw", "sh":
		c.steps = append(c.steps, &step{line: line, verb: verb, text: text})
	case "set":
		name, setting, _ := strings.Cut(text, " ")
		c.Settings[name] = setting
	case "ignore":
		c.ignoredKeys = append(c.ignoredKeys, strings.Fields(text)...)
	case "drop":
		c.droppedKeys = append(c.droppedKeys, strings.Fields(text)...)
	case "ignore-file":
		c.ignoredFiles = append(c.ignoredFiles, strings.Fields(text)...)
	case "mask":
		mask, err := regexp.Compile(text)
		c.masks = append(c.masks, mask)
		return err
	default:
		if len(c.steps) == 0 {
			return fmt.Errorf("%q is no step", verb)
		}
		return c.steps[len(c.steps)-1].addCheck(verb, text)
	}
	return nil
}

func (s *step) addCheck(verb, text string) error {
	switch verb {
	case "fails":
		s.fails = true
	case "ordered":
		s.ordered = true
	case "unordered":
		s.unordered = true
	case "expect", "differs":
		pattern, err := regexp.Compile(text)
		if err != nil || text == "" {
			return fmt.Errorf("%s needs a regular expression, not %q", verb, text)
		}
		if verb == "differs" {
			s.differs = pattern
		} else {
			s.expect = append(s.expect, pattern)
		}
	default:
		return fmt.Errorf("%q is neither a step nor a check", verb)
	}
	return nil
}

// splitWords splits a step's arguments. Single quotes keep everything; double quotes also read \n, \t, \" and \\.
func splitWords(text string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && c == ' ':
			if started {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
			continue
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == quote:
			quote = 0
		case quote == '"' && c == '\\' && i+1 < len(text) && strings.IndexByte(`nt"\`, text[i+1]) >= 0:
			i++
			word.WriteByte("\n\t\"\\"[strings.IndexByte(`nt"\`, text[i])])
		default:
			word.WriteByte(c)
		}
		started = true
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	if started {
		words = append(words, word.String())
	}
	return words, nil
}
