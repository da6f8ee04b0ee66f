package yaml

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	syntax "go.yaml.in/yaml/v3"

	"pinch/internal/textenc"
)

// The library refuses three things that we accept. Each is hidden from it behind a private-use character,
// and put back, or refused, once the tree shows where it stood.
const (
	hiddenQuestion = '\U0010FFFB' // a ? inside a plain scalar in a flow collection
	hiddenSlash    = '\U0010FFFC' // the escape \/
	hiddenByte     = '\U0010FE00' // plus a byte that is not UTF-8, which is harmless in a comment
)

// parse returns the root node of the only document, or nil.
func parse(text string) (*syntax.Node, error) {
	if err := checkPrintable(text); err != nil {
		return nil, err
	}
	root, err := parseStrictly(text)
	if err == nil || strings.ContainsFunc(text, func(r rune) bool { return r >= hiddenByte }) {
		return root, err
	}
	hidden := hide(text)
	if hidden == text {
		return nil, err
	}
	if root, err = parseStrictly(hidden); err != nil || root == nil {
		return nil, err
	}
	return root, reveal(root)
}

// checkPrintable finds the line of a control character, which the library refuses without one.
func checkPrintable(text string) error {
	for at, r := range text {
		if r < ' ' && r != '\n' && r != '\r' && r != '\t' || r >= 0x7f && r < 0xa0 && r != 0x85 || r == 0xfffe || r == 0xffff {
			problem := fmt.Sprintf("unacceptable character #x%04x: control characters are not allowed", r)
			return &Error{Line: 1 + strings.Count(text[:at], "\n"), Problem: problem}
		}
	}
	return nil
}

func parseStrictly(text string) (*syntax.Node, error) {
	decoder := syntax.NewDecoder(strings.NewReader(text))
	var first, second syntax.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, locate(decoder, err, text)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, &Error{Line: second.Line, Problem: "expected a single document in the stream, but found another document"}
	} else if !errors.Is(err, io.EOF) {
		return nil, locate(decoder, err, text)
	}
	if strings.Contains(text, "! ") {
		resolveBareTags(first.Content[0], linesOf(text))
	}
	return first.Content[0], nil
}

// resolveBareTags gives a quoted scalar with the tag ! the type that it would have without quotes, which is how
// PyYAML writes a quoted number. The library drops that tag, but leaves the node's position on it.
func resolveBareTags(node *syntax.Node, lines [][]rune) {
	if node.Kind == syntax.ScalarNode && node.Style != 0 && node.Style&syntax.TaggedStyle == 0 && node.Line <= len(lines) {
		if line := lines[node.Line-1]; node.Column <= len(line) && line[node.Column-1] == '!' {
			node.Style = 0
		}
	}
	for _, child := range node.Content {
		resolveBareTags(child, lines)
	}
}

func linesOf(text string) [][]rune {
	lines := [][]rune{nil}
	for _, r := range strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n") {
		if isBreak(r) {
			lines = append(lines, nil)
		} else {
			lines[len(lines)-1] = append(lines[len(lines)-1], r)
		}
	}
	return lines
}

// locate reads the place of a fault from the decoder's private state. The library's message gives only the line
// where the enclosing collection starts, which in an SLS file is often the first.
func locate(decoder *syntax.Decoder, err error, text string) *Error {
	field := func(path ...string) reflect.Value {
		v := reflect.ValueOf(decoder)
		for _, name := range path {
			if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
				return reflect.Value{}
			}
			v = v.FieldByName(name)
		}
		return v
	}
	index := func(path ...string) int {
		if v := field(path...); v.CanInt() {
			return int(v.Int())
		}
		return 0
	}
	line := func(path ...string) int { return index(append(path, "line")...) + 1 }
	problem, context := field("parser", "parser", "problem"), field("parser", "parser", "context")
	if problem.Kind() != reflect.String || context.Kind() != reflect.String || problem.String() == "" {
		return &Error{Line: line("parser", "event", "start_mark"), Problem: strings.TrimPrefix(err.Error(), "yaml: ")}
	}
	fault := &Error{
		Line:        line("parser", "parser", "problem_mark"),
		Problem:     problem.String(),
		Context:     context.String(),
		ContextLine: line("parser", "parser", "context_mark"),
	}
	fault.nameCulprit(linesOf(text), index("parser", "parser", "problem_mark", "column"))
	return fault
}

// nameCulprit points out a character that is hard to see, or that the library's message leaves unnamed.
func (e *Error) nameCulprit(lines [][]rune, column int) {
	if e.Line > len(lines) {
		return
	}
	if line := lines[e.Line-1]; e.Context == "while scanning for the next token" && column < len(line) {
		e.Context = ""
		if e.Problem = fmt.Sprintf("found character %q that cannot start any token", line[column]); line[column] == '\t' {
			e.Problem = "Illegal tab character: indent with spaces"
		}
		return
	}
	for n := max(e.Line-1, 1); n <= e.Line; n++ {
		if line := strings.TrimLeft(string(lines[n-1]), " -"); strings.HasPrefix(line, "\u00a0") || strings.Contains(line, ":\u00a0") {
			e.Problem += fmt.Sprintf("; line %d has a no-break space (U+00A0) in place of a space", n)
			return
		}
	}
}

func hide(text string) string {
	var out strings.Builder
	inScalar := false // whether a ? here would continue a scalar rather than start a key
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		rest := text[at+size:]
		switch {
		case r == utf8.RuneError && size == 1:
			r = hiddenByte + rune(text[at])
		case r == '\\' && strings.HasPrefix(rest, `\`):
			out.WriteByte('\\')
			size++
		case r == '\\' && strings.HasPrefix(rest, "/"):
			r, size = hiddenSlash, 2
		case r == '?' && inScalar:
			r = hiddenQuestion
		}
		switch {
		case strings.ContainsRune("[{,\r\n", r), strings.ContainsRune("-:?", r) && strings.HasPrefix(rest, " "):
			inScalar = false
		case r != ' ' && r != '\t':
			inScalar = true
		}
		out.WriteRune(r)
		at += size
	}
	return out.String()
}

func reveal(node *syntax.Node) error {
	for at, r := range node.Value {
		if r >= hiddenByte && r <= hiddenByte+0xff {
			line := node.Line
			if node.Style&syntax.LiteralStyle != 0 {
				line += 1 + strings.Count(node.Value[:at], "\n")
			}
			return &Error{Line: line, Problem: textenc.InvalidByte(byte(r - hiddenByte))}
		}
	}
	slash := `\/`
	if node.Style&syntax.DoubleQuotedStyle != 0 {
		slash = "/"
	}
	node.Value = strings.ReplaceAll(strings.ReplaceAll(node.Value, string(hiddenSlash), slash), string(hiddenQuestion), "?")
	for _, child := range node.Content {
		if err := reveal(child); err != nil {
			return err
		}
	}
	return nil
}
