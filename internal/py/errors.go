package py

import (
	"errors"
	"fmt"

	"pinch/internal/value"
)

// Error is a Python exception.
type Error struct {
	Class   string // such as "TypeError"
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an exception of any class.
func Errorf(class, format string, args ...any) error {
	return &Error{class, fmt.Sprintf(format, args...)}
}

// TypeError returns an exception of that class.
func TypeError(format string, args ...any) error { return Errorf("TypeError", format, args...) }

// ValueError returns an exception of that class.
func ValueError(format string, args ...any) error { return Errorf("ValueError", format, args...) }

// ClassOf returns the class of the exception in err, or "".
func ClassOf(err error) string {
	if exception, ok := errors.AsType[*Error](err); ok {
		return exception.Class
	}
	return ""
}

// NoAttribute returns the exception for an attribute that v lacks.
func NoAttribute(v value.Value, name string) error {
	return Errorf("AttributeError", "'%s' object has no attribute '%s'", value.TypeName(v), name)
}

func keyError(key value.Value) error { return &Error{"KeyError", value.Repr(key)} }
