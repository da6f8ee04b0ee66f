// Package cli is the command line of pinch, salt-minion and salt-call.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"pinch/internal/version"
	"pinch/internal/worker"
)

// Salt's exit codes.
const (
	exitFailure     = 1
	exitKeyPending  = 2
	exitUsage       = 64
	exitBadFinger   = 42
	exitNoUser      = 67
	exitKeyRejected = 77
	exitNoFunction  = 255
)

const usage = `Pinch is a Salt minion.

Usage:
  pinch minion [options]                      run the daemon, as salt-minion does
  pinch call [options] FUNCTION [ARGUMENTS]   run one function, as salt-call does
  pinch doctor [options]                      say why this minion does not respond
  pinch check [options] [FOLDER...]           report what a switch to Pinch would need
  pinch version                               show the version
` + platformUsage + `
Each command takes --help.
`

// exitError ends the program with a code, and with a message unless that is empty.
type exitError struct {
	code    int
	message string
}

func (e *exitError) Error() string { return e.message }

func exitf(code int, format string, args ...any) error {
	return &exitError{code, fmt.Sprintf(format, args...)}
}

// Main runs the command that args name, and returns its exit code.
func Main(args []string) int {
	err := dispatch(args)
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		fmt.Fprintln(os.Stderr, err)
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	}
	return exitFailure
}

func dispatch(args []string) error {
	switch programName(args[0]) {
	case "salt-call":
		return call(args[1:])
	case "salt-minion":
		return runMinion(args[1:])
	}
	if len(args) < 2 {
		return exitf(exitUsage, "%s", strings.TrimSpace(usage))
	}
	if command := platformCommand(args[1]); command != nil {
		return command(args[2:])
	}
	switch args[1] {
	case "call":
		return call(args[2:])
	case "minion":
		return runMinion(args[2:])
	case "doctor":
		return runDoctor(args[2:])
	case "check":
		return runCheck(args[2:])
	case "worker":
		return worker.Main(context.Background())
	case "version", "--version":
		fmt.Printf("pinch %s (matches Salt %s)\n", version.Pinch, version.Salt)
	case "help", "--help", "-h":
		fmt.Print(usage)
	default:
		return exitf(exitUsage, "pinch: unknown command '%s'\n\n%s", args[1], strings.TrimSpace(usage))
	}
	return nil
}
