package json

import (
	stdjson "encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"pinch/internal/value"
)

// Error is a fault in a JSON text, in Python's words. Line and Column count from 1.
type Error struct {
	Problem            string
	Line, Column, Char int
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: line %d column %d (char %d)", e.Problem, e.Line, e.Column, e.Char)
}

// Load parses one JSON value.
func Load(text string) (value.Value, error) {
	r := reader{text: text}
	v, err := r.value(0)
	if err != nil {
		return nil, err
	}
	if r.skipSpace(); r.pos < len(text) {
		return nil, r.fail("Extra data")
	}
	return v, nil
}

type reader struct {
	text string
	pos  int
}

func (r *reader) fail(problem string) error {
	before := r.text[:r.pos]
	return &Error{
		Problem: problem,
		Line:    strings.Count(before, "\n") + 1,
		Column:  utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
		Char:    utf8.RuneCountInString(before),
	}
}

func (r *reader) skipSpace() { r.skipAny(" \t\r\n") }

func (r *reader) skipAny(set string) bool {
	start := r.pos
	for r.pos < len(r.text) && strings.IndexByte(set, r.text[r.pos]) >= 0 {
		r.pos++
	}
	return r.pos > start
}

func (r *reader) take(word string) bool {
	found := strings.HasPrefix(r.text[r.pos:], word)
	if found {
		r.pos += len(word)
	}
	return found
}

func (r *reader) value(depth int) (value.Value, error) {
	r.skipSpace()
	switch {
	case depth > maxDepth:
		return nil, r.fail(fmt.Sprintf("Nested deeper than the limit of %d", maxDepth))
	case r.take(`"`):
		return r.restOfString()
	case r.take("["):
		list := value.NewList()
		return list, r.members("]", func() error {
			item, err := r.value(depth + 1)
			list.Append(item)
			return err
		})
	case r.take("{"):
		dict := value.NewDict()
		return dict, r.members("}", func() error { return r.pair(dict, depth) })
	case r.take("null"):
		return value.None, nil
	case r.take("true"):
		return value.True, nil
	case r.take("false"):
		return value.False, nil
	case r.take("NaN"):
		return value.Float(math.NaN()), nil
	case r.take("Infinity"):
		return value.Float(math.Inf(1)), nil
	case r.take("-Infinity"):
		return value.Float(math.Inf(-1)), nil
	}
	return r.number()
}

func (r *reader) members(end string, member func() error) error {
	if r.skipSpace(); r.take(end) {
		return nil
	}
	for {
		if err := member(); err != nil {
			return err
		}
		if r.skipSpace(); r.take(end) {
			return nil
		}
		if !r.take(",") {
			return r.fail("Expecting ',' delimiter")
		}
	}
}

func (r *reader) pair(into *value.Dict, depth int) error {
	if r.skipSpace(); !r.take(`"`) {
		return r.fail("Expecting property name enclosed in double quotes")
	}
	key, err := r.restOfString()
	if err != nil {
		return err
	}
	if r.skipSpace(); !r.take(":") {
		return r.fail("Expecting ':' delimiter")
	}
	item, err := r.value(depth + 1)
	into.Store(key, item)
	return err
}

func (r *reader) restOfString() (value.Value, error) {
	start, firstEscape := r.pos-1, -1
	for ; r.pos < len(r.text); r.pos++ {
		switch c := r.text[r.pos]; {
		case c < ' ':
			return nil, r.fail("Invalid control character at")
		case c == '\\':
			if firstEscape < 0 {
				firstEscape = r.pos
			}
			r.pos++
		case c == '"':
			r.pos++
			text := r.text[start+1 : r.pos-1]
			if firstEscape >= 0 && stdjson.Unmarshal([]byte(r.text[start:r.pos]), &text) != nil {
				r.pos = firstEscape
				return nil, r.fail(`Invalid \escape`)
			}
			return value.Str(text), nil
		}
	}
	r.pos = start
	return nil, r.fail("Unterminated string starting at")
}

func (r *reader) number() (value.Value, error) {
	const digits = "0123456789"
	start := r.pos
	r.take("-")
	if !r.take("0") && !r.skipAny(digits) {
		r.pos = start
		return nil, r.fail("Expecting value")
	}
	integerEnd := r.pos
	if !r.take(".") || !r.skipAny(digits) {
		r.pos = integerEnd
	}
	if fractionEnd := r.pos; r.take("e") || r.take("E") {
		if _ = r.take("+") || r.take("-"); !r.skipAny(digits) {
			r.pos = fractionEnd
		}
	}
	if r.pos == integerEnd {
		n, _ := new(big.Int).SetString(r.text[start:r.pos], 10)
		return value.FromBig(n), nil
	}
	f, _ := strconv.ParseFloat(r.text[start:r.pos], 64) // out of range gives infinity, as in Python
	return value.Float(f), nil
}
