//go:build unix

// Package jinja_test compares the Jinja engine with the Jinja2 that Salt uses.
package jinja_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"pinch/internal/jinja"
	"pinch/internal/jinja/syntax"
	pyjson "pinch/internal/json"
	"pinch/internal/py"
	"pinch/internal/value"
	"pinch/test/internal/tools"
)

type testCase struct {
	Text    string  `json:"text"`
	Lax     bool    `json:"lax"`
	Options options `json:"options"`
}

// options has the fields of syntax.Options under Jinja2's names.
type options struct {
	BlockStart          string       `json:"block_start_string,omitempty"`
	BlockEnd            string       `json:"block_end_string,omitempty"`
	VariableStart       string       `json:"variable_start_string,omitempty"`
	VariableEnd         string       `json:"variable_end_string,omitempty"`
	CommentStart        string       `json:"comment_start_string,omitempty"`
	CommentEnd          string       `json:"comment_end_string,omitempty"`
	LineStatementPrefix string       `json:"line_statement_prefix,omitempty"`
	LineCommentPrefix   string       `json:"line_comment_prefix,omitempty"`
	NewlineSequence     string       `json:"newline_sequence,omitempty"`
	TrimBlocks          bool         `json:"trim_blocks"`
	LstripBlocks        bool         `json:"lstrip_blocks"`
	KeepTrailingNewline bool         `json:"keep_trailing_newline"`
	Tags                []syntax.Tag `json:"-"`
}

// outcome is a template's output or its error. Only a syntax error has a line.
type outcome struct {
	Output, Class, Message string
	Line                   int
}

type request struct {
	Templates map[string]string `json:"templates"`
	Variables string            `json:"variables"`
	Cases     []testCase        `json:"cases"`
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// compare renders the cases with both engines.
func compare(t *testing.T, cases []testCase) {
	req := request{map[string]string{}, string(must(os.ReadFile("testdata/variables.json"))), cases}
	for _, file := range must(txtar.ParseFile("testdata/templates.txtar")).Files {
		req.Templates[file.Name] = string(file.Data)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(tools.Salt(t, "3008"), "bin", "python"), "testdata/oracle.py")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(json.Marshal(req))), os.Stderr
	var wanted []outcome
	if err := json.Unmarshal(must(cmd.Output()), &wanted); err != nil || len(wanted) != len(cases) {
		t.Fatalf("%d outcomes for %d cases: %v", len(wanted), len(cases), err)
	}
	failing := 0
	for i, c := range cases {
		if wanted[i].Class != "" {
			failing++
		}
		if got := render(t.Context(), c, req); !agrees(got, wanted[i]) {
			t.Errorf("%q lax=%t %s\n   got %s\n  want %s", c.Text, c.Lax, c.Options, got, wanted[i])
		}
	}
	t.Logf("%d cases, of which %d are errors", len(cases), failing)
}

func (o options) String() string {
	if text := must(json.Marshal(o)); !bytes.Equal(text, must(json.Marshal(options{}))) {
		return string(text)
	}
	return ""
}

func (o outcome) String() string {
	if o.Class == "" {
		return value.Repr(value.Str(o.Output))
	}
	return value.Repr(value.Tuple{value.Str(o.Class), value.Str(o.Message), value.Int(o.Line)})
}

func render(ctx context.Context, c testCase, req request) outcome {
	env := jinja.Env{AllowUndefined: c.Lax, Globals: value.DictOf("everywhere", "global")}
	env.Load = func(_ context.Context, name string) (*jinja.Template, error) {
		text, ok := req.Templates[name]
		if !ok {
			return nil, jinja.ErrNotFound
		}
		return jinja.Parse(name, text, syntax.Options(c.Options))
	}
	vars := must(pyjson.Load(req.Variables)).(*value.Dict)
	vars.Set("when", value.DateTime{Time: time.Date(2021, 1, 3, 15, 4, 5, 678000, time.UTC)})
	vars.Set("then", value.DateTime{Time: time.Date(2020, 2, 29, 0, 30, 0, 0, time.UTC)})
	vars.Set("members", must(py.Set(value.ListOf(1, 2, 3))))

	var output string
	tmpl, err := jinja.Parse("case", c.Text, syntax.Options(c.Options))
	if err == nil {
		output, err = env.Render(ctx, tmpl, vars)
	}
	failure, failed := errors.AsType[*jinja.Error](err)
	if !failed {
		return outcome{Output: output}
	}
	got := outcome{Class: py.ClassOf(err), Message: failure.Err.Error()}
	if got.Class == jinja.ClassSyntax {
		got.Line = failure.Line
	}
	return got
}

var (
	// Python's text for a call with the wrong arguments depends on how the function is written.
	aboutArguments = regexp.MustCompile(`\(\) (takes|got|missing|argument|needs)|expected (at|exactly)|argument after \*|invalid keyword`)
	// Python prints an object that has no repr with its address.
	hasAddress = regexp.MustCompile(`(?i)0x[0-9a-f]{12}`)
)

func agrees(got, want outcome) bool {
	switch {
	case hasAddress.MatchString(want.Output + want.Message):
		return got.Class == want.Class
	case aboutArguments.MatchString(want.Message) || aboutArguments.MatchString(got.Message):
		return got.Class != "" && want.Class != ""
	case want.Class == "SyntaxError": // Jinja2 left it to Python to reject the code that it made
		return got.Class == jinja.ClassSyntax
	case want.Class == "SecurityError":
		return got.Message == want.Message
	}
	return got == want
}

// readCases returns the lines of a file in testdata, without comments. A "¶" stands for a line end.
func readCases(name string) []string {
	var cases []string
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join("testdata", name))))) {
		if line = strings.TrimSuffix(line, "\n"); line != "" && !strings.HasPrefix(line, "// ") {
			cases = append(cases, strings.ReplaceAll(line, "¶", "\n"))
		}
	}
	return cases
}

// bothWays returns a strict and a lax case for a template that may meet an undefined value.
func bothWays(text string) []testCase {
	if strings.Contains(text, "nope") {
		return []testCase{{Text: text}, {Text: text, Lax: true}}
	}
	return []testCase{{Text: text}}
}

func TestExpressions(t *testing.T) {
	var cases []testCase
	for _, line := range readCases("expressions.txt") {
		for expression := range strings.SplitSeq(line, " ;; ") {
			cases = append(cases, bothWays("{{ "+expression+" }}")...)
		}
	}
	compare(t, cases)
}

func TestStatements(t *testing.T) {
	var cases []testCase
	for _, text := range readCases("statements.txt") {
		cases = append(cases, bothWays(text)...)
	}
	compare(t, cases)
}
