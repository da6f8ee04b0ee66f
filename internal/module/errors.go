package module

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"syscall"

	"pinch/internal/host"
	"pinch/internal/output"
	"pinch/internal/value"
)

// ErrorKind names the Salt exception that an error stands for, which decides how a job's return words it.
type ErrorKind int

// The kinds of error. Any error that is not an *Error is of the first kind.
const (
	ExecutionFailed ErrorKind = iota // CommandExecutionError
	InvalidCall                      // SaltInvocationError
	BadArguments                     // TypeError
	CommandNotFound                  // CommandNotFoundError
	Uncaught                         // any other exception in a custom module
)

// Error is a failure of a function. Its text is Salt's, so it may start with a capital and end with a stop.
type Error struct {
	Kind ErrorKind
	// Info is the extra data of a CommandExecutionError, such as the changes made before the failure.
	Info *value.Dict

	err error
}

func (e *Error) Error() string {
	text := e.err.Error()
	if e.Info.Len() == 0 {
		return text
	}
	if text != "" && !strings.ContainsAny(text[len(text)-1:], ".?!") {
		text += "."
	}
	return strings.TrimSpace(text + " Additional info follows:\n\n" + output.Nested(e.Info))
}

// Unwrap returns the error without its Info.
func (e *Error) Unwrap() error { return e.err }

// Errorf is Salt's CommandExecutionError: the function was called well, and failed.
func Errorf(format string, args ...any) error {
	return &Error{Kind: ExecutionFailed, err: fmt.Errorf(format, args...)}
}

// ErrorWithInfo is Errorf with data that is printed after the message.
func ErrorWithInfo(message string, info *value.Dict) error {
	return &Error{Kind: ExecutionFailed, Info: info, err: errors.New(message)}
}

// Invalidf is Salt's SaltInvocationError: the arguments make no sense.
func Invalidf(format string, args ...any) error {
	return &Error{Kind: InvalidCall, err: fmt.Errorf(format, args...)}
}

// ArgumentErrorf is Python's TypeError: the arguments do not fit the signature.
func ArgumentErrorf(format string, args ...any) error {
	return &Error{Kind: BadArguments, err: fmt.Errorf(format, args...)}
}

// CommandNotFoundf is Salt's CommandNotFoundError: a program that the function needs is missing.
func CommandNotFoundf(format string, args ...any) error {
	return &Error{Kind: CommandNotFound, err: fmt.Errorf(format, args...)}
}

// Uncaughtf is an exception that Salt has no wording of its own for.
func Uncaughtf(format string, args ...any) error {
	return &Error{Kind: Uncaught, err: fmt.Errorf(format, args...)}
}

// KindOf returns the kind of any error.
func KindOf(err error) ErrorKind {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Kind
	}
	return ExecutionFailed
}

// PathError words a failure on a file as Salt's file functions do.
func PathError(path Path, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return Errorf("Path not found: %s", path)
	}
	return Errorf("%s", OSErrorText(err))
}

// OSErrorText words an error of the system as Python does, since Salt's messages quote it:
// "[Errno 2] No such file or directory: '/x'". Any other error keeps its text.
func OSErrorText(err error) string {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err.Error()
	}
	label := "Errno"
	if runtime.GOOS == "windows" {
		label = "WinError"
	}
	text := fmt.Sprintf("[%s %d] %s", label, int(errno), Strerror(err))
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		text += ": " + value.Repr(value.Str(onPath.Path))
	}
	return text
}

// Strerror is the strerror of Python's OSError: "No such file or directory". Any other error keeps its text.
func Strerror(err error) string {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err.Error()
	}
	text := strings.TrimSuffix(errno.Error(), ".")
	if cause := host.InUse(err); cause != "" {
		text += " (" + cause + ")"
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// NotAvailableError says that a table has no such function.
type NotAvailableError struct {
	Name   string
	Reason error  // why its module cannot work on this host, if it is a known one
	Advice string // on the fallback
}

func (e *NotAvailableError) Error() string {
	text := fmt.Sprintf("'%s' is not available.", e.Name)
	if e.Reason != nil {
		moduleName, _, _ := strings.Cut(e.Name, ".")
		text = fmt.Sprintf("'%s' __virtual__ returned False: %s", moduleName, e.Reason)
	}
	if e.Advice != "" {
		text += " " + e.Advice
	}
	return text
}
