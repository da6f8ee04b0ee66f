package jinja

import (
	"fmt"
	"slices"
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
	fmt.Fprintf(&b, "%s: %v", e.Place, e.Err)
	for _, place := range e.Via {
		fmt.Fprintf(&b, "\nreached from %s", place)
	}
	return b.String()
}

const maxVia = 12

func (t *Template) errorAt(line int, cause error) *Error {
	return &Error{Place: Place{t.name, line}, Err: cause}
}

// addVia notes a place on the way to the error. A recursion is listed once.
func (e *Error) addVia(place Place) {
	if place != e.Place && len(e.Via) < maxVia && !slices.Contains(e.Via, place) {
		e.Via = append(e.Via, place)
	}
}

func runtimeError(format string, args ...any) error { return py.Errorf(ClassRuntime, format, args...) }
