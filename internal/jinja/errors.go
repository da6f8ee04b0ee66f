package jinja

import (
	"fmt"
	"strings"

	"pinch/internal/py"
)

// The classes of Jinja2's own exceptions, as py.ClassOf gives them.
const (
	ClassSyntax    = "TemplateSyntaxError"
	ClassUndefined = "UndefinedError"
	ClassNotFound  = "TemplateNotFound"
	ClassRuntime   = "TemplateRuntimeError"
	classArgument  = "FilterArgumentError"
)

// Error is a failure at a place in a template.
type Error struct {
	Place
	// Err is the cause: a *py.Error with Jinja2's class and text, or what a function of the host returned.
	Err error
	// Excerpt is the numbered lines around the place.
	Excerpt string
	// Via lists the imports, includes and macro calls that led here, innermost first.
	Via []Place

	unwinding *frame // the template, block or macro that the error has reached
}

// Place is a line of a template.
type Place struct {
	Template string
	Line     int
}

func (p Place) String() string { return fmt.Sprintf("%s, line %d", p.Template, p.Line) }

func (e *Error) Unwrap() error { return e.Err }

func (e *Error) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %v\n%s", e.Place, e.Err, e.Excerpt)
	for _, place := range e.Via {
		fmt.Fprintf(&b, "\nreached from %s", place)
	}
	return b.String()
}

const (
	excerptLines = 2 // on each side
	excerptWidth = 200
	maxVia       = 12
)

func (t *Template) errorAt(line int, cause error) *Error {
	var excerpt []string
	number := 0
	for text := range strings.Lines(t.text) {
		if number++; number < line-excerptLines || number > line+excerptLines {
			continue
		}
		if text = strings.TrimRight(text, "\r\n"); len(text) > excerptWidth {
			text = strings.ToValidUTF8(text[:excerptWidth], "") + "..."
		}
		mark := ' '
		if number == line {
			mark = '>'
		}
		excerpt = append(excerpt, fmt.Sprintf("%c %4d | %s", mark, number, text))
	}
	return &Error{Place: Place{t.name, line}, Err: cause, Excerpt: strings.Join(excerpt, "\n")}
}

// addVia notes a place on the way to the error. A recursion is listed once.
func (e *Error) addVia(place Place) {
	if place == e.Place || len(e.Via) == maxVia {
		return
	}
	for _, known := range e.Via {
		if known == place {
			return
		}
	}
	e.Via = append(e.Via, place)
}

func runtimeError(format string, args ...any) error { return py.Errorf(ClassRuntime, format, args...) }
