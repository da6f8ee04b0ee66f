package jmespath

import (
	"fmt"
	"strconv"
	"strings"

	"pinch/internal/json"
	"pinch/internal/value"
)

// A token's kind is one of these, or else the operator itself.
const (
	kindName    = "name"
	kindQuoted  = "quoted name"
	kindLiteral = "literal"
	kindNumber  = "number"
	kindEnd     = "end"
)

type token struct {
	kind  string
	value value.Value
	at    int
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func isNamePart(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r == '_' || isDigit(r)
}

func tokenize(query string) ([]token, error) {
	var tokens []token
	for rest := strings.TrimSpace(query); rest != ""; rest = strings.TrimSpace(rest) {
		next, size, err := firstToken(rest)
		if next.at = len(query) - len(rest); err != nil {
			return nil, fmt.Errorf("%w at column %d", err, next.at)
		}
		tokens, rest = append(tokens, next), rest[size:]
	}
	return append(tokens, token{kind: kindEnd, at: len(query)}), nil
}

func firstToken(text string) (t token, size int, err error) {
	switch first := rune(text[0]); {
	case first == '-' || isDigit(first):
		size = len(text) - len(strings.TrimLeftFunc(text[1:], isDigit))
		n, err := strconv.ParseInt(text[:size], 10, 32)
		return token{kind: kindNumber, value: value.Int(n)}, size, err
	case isNamePart(first):
		size = len(text) - len(strings.TrimLeftFunc(text, isNamePart))
		return token{kind: kindName, value: value.Str(text[:size])}, size, nil
	case first == '"' || first == '\'' || first == '`':
		return delimited(text)
	}
	for operator := range strings.FieldsSeq("[] [? || && <= >= == != . * [ ] , : @ ( ) { } | & < > !") {
		if strings.HasPrefix(text, operator) {
			return token{kind: operator}, len(operator), nil
		}
	}
	return t, 0, fmt.Errorf("unknown token %q", text[0])
}

func delimited(text string) (t token, size int, err error) {
	quote := text[:1]
	end := 1
	for ; end < len(text) && text[end] != text[0]; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if end >= len(text) {
		return t, 0, fmt.Errorf("unclosed %s", quote)
	}
	body := strings.ReplaceAll(text[1:end], `\`+quote, quote)
	t = token{kind: kindLiteral, value: value.Str(body)}
	switch quote {
	case `"`:
		t.kind = kindQuoted
		t.value, err = json.Load(text[:end+1])
	case "`":
		if t.value, err = json.Load(body); err != nil {
			t.value, err = json.Load(`"` + strings.TrimLeft(body, " ") + `"`) // the old form of a string, without quotes
		}
	}
	return t, end + 1, err
}
