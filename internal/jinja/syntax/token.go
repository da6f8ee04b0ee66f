package syntax

import (
	"pinch/internal/value"
)

type tokenKind uint8

const (
	tokenEOF tokenKind = iota
	tokenError
	tokenData
	tokenBlockBegin
	tokenBlockEnd
	tokenVariableBegin
	tokenVariableEnd
	tokenName
	tokenOperator
	tokenString
	tokenInteger
	tokenFloat
)

type token struct {
	kind   tokenKind
	line   int
	text   string      // data, a name, an operator, a string's content or an error's message
	number value.Value // of an integer or float
}

// is reports whether t is the given name or operator.
func (t token) is(text string) bool {
	return (t.kind == tokenName || t.kind == tokenOperator) && t.text == text
}

// describe names the token in an error.
func (t token) describe() string {
	if t.kind == tokenName || t.kind == tokenOperator {
		return t.text
	}
	return t.kind.String()
}

func (k tokenKind) String() string {
	return [...]string{
		tokenEOF:           "end of template",
		tokenError:         "error",
		tokenData:          "template data / text",
		tokenBlockBegin:    "begin of statement block",
		tokenBlockEnd:      "end of statement block",
		tokenVariableBegin: "begin of print statement",
		tokenVariableEnd:   "end of print statement",
		tokenName:          "name",
		tokenOperator:      "operator",
		tokenString:        "string",
		tokenInteger:       "integer",
		tokenFloat:         "float",
	}[k]
}

func quote(text string) string { return value.Repr(value.Str(text)) }
