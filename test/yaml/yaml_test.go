//go:build unix

// Package yaml_test compares the YAML loader and dumper with Salt's.
package yaml_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/internal/yaml"
	"pinch/test/internal/tools"
)

// question is what the oracle is asked, with our own answer.
type question struct {
	ask  [3]string
	ours string
}

func orError(text string, err error) string {
	if err != nil {
		return "error"
	}
	return text
}

func load(text string) question {
	v, err := yaml.Load(text)
	return question{[3]string{"load", text}, orError(value.Repr(v), err)}
}

func arg(text string) question {
	return question{[3]string{"arg", text}, value.Repr(yaml.ParseArg(text))}
}

func dump(v value.Value, opts yaml.DumpOptions) question {
	return question{[3]string{"dump", value.Repr(v), keywords(opts)}, orError(yaml.Dump(v, opts))}
}

// redump keeps a document's aliases, which a repr would lose.
func redump(text string, opts yaml.DumpOptions) question {
	v, err := yaml.Load(text)
	if err == nil {
		return question{[3]string{"redump", text, keywords(opts)}, orError(yaml.Dump(v, opts))}
	}
	return load(text)
}

func keywords(opts yaml.DumpOptions) string {
	kw := value.DictOf(
		"default_flow_style", []any{nil, false, true}[opts.Layout], "indent", opts.Indent, "width", opts.Width,
		"sort_keys", !opts.KeepOrder, "allow_unicode", !opts.EscapeUnicode,
		"explicit_start", opts.ExplicitStart, "explicit_end", opts.ExplicitEnd,
	)
	if opts.ScalarStyle != 0 {
		kw.Set("default_style", string(rune(opts.ScalarStyle)))
	}
	return value.Repr(kw)
}

func writtenQuestions(t *testing.T) []question {
	data, err := os.ReadFile("testdata/documents.txt")
	if err != nil {
		t.Fatal(err)
	}
	var questions []question
	for line := range strings.Lines(string(data)) {
		text := strings.NewReplacer("⏎", "\n", "⇥", "\t", "␍", "\r").Replace(strings.TrimSuffix(line, "\n"))
		questions = append(questions, load(text), arg(text), redump(text, yaml.DumpOptions{}), redump(text, yaml.DumpOptions{Layout: yaml.Block}))
	}
	return questions
}

func generatedQuestions() []question {
	var questions []question
	g := newGenerator(1)
	for range 3000 {
		number := g.join(5, "0", "1", "7", "8", "59", "60", "_", ":", ".", "e", "E", "+", "-", "0x", "0b", "0o", "f")
		questions = append(questions, load("a: "+number), arg(number), dump(value.Str(number), yaml.DumpOptions{}))
	}
	for range 2000 {
		written := dump(g.value(3), g.options())
		questions = append(questions, written, load(written.ours))
	}
	return questions
}

func TestAgreesWithSalt(t *testing.T) {
	questions := append(writtenQuestions(t), generatedQuestions()...)
	var input, problems bytes.Buffer
	for _, q := range questions {
		if err := json.NewEncoder(&input).Encode(q.ask); err != nil {
			t.Fatal(err)
		}
	}
	oracle := exec.CommandContext(t.Context(), filepath.Join(tools.Salt(t, "3008"), "bin", "python"), "oracle.py")
	oracle.Stdin, oracle.Stderr = &input, &problems
	output, err := oracle.Output()
	if err != nil {
		t.Fatalf("the oracle failed: %v\n%s", err, &problems)
	}

	answers, failures := json.NewDecoder(bytes.NewReader(output)), 0
	for _, q := range questions {
		var salts string
		if err := answers.Decode(&salts); err != nil {
			t.Fatal(err)
		}
		if salts == q.ours {
			continue
		}
		if failures++; failures <= 8 {
			t.Errorf("%q\n Salt: %q\nPinch: %q", q.ask, salts, q.ours)
		}
	}
	t.Logf("%d of %d answers differ", failures, len(questions))
}
