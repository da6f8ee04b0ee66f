package host

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// ExitError says that a tool ran and failed.
type ExitError struct {
	Program string
	Output
}

// Error leaves out the arguments, which may be private.
func (e *ExitError) Error() string {
	text := fmt.Sprintf("%s exited with status %d", e.Program, e.Code)
	if reason := e.Reason(); reason != "" {
		text += ": " + reason
	}
	return text
}

// Reason is what the tool said: its standard error, or else its standard output.
func (e *ExitError) Reason() string {
	return cmp.Or(strings.TrimSpace(e.Stderr), strings.TrimSpace(e.Stdout))
}

// Tool runs a program whose output is to be parsed, and returns that output as it is. See RunTool.
func Tool(ctx context.Context, argv ...string) (string, error) {
	out, err := RunTool(ctx, Command{Argv: argv})
	return out.Stdout, err
}

// RunTool is Run under the C locale, where an exit status other than zero is an *ExitError and cut output is an error.
// The output comes with either.
func RunTool(ctx context.Context, c Command) (Output, error) {
	c.Env = append([]string{"LC_ALL=C", "LANGUAGE=C"}, c.Env...)
	out, err := Run(ctx, c)
	switch {
	case err != nil:
		return out, err
	case out.Code != 0:
		return out, &ExitError{Program: c.Argv[0], Output: out}
	case out.Cut:
		return out, fmt.Errorf("%s printed too much to read", c.Argv[0])
	}
	return out, nil
}
