package service

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	// jobCheckInterval is how often a waiting caller makes sure that it has not missed the end of its job.
	jobCheckInterval = 2 * time.Second
	journalLines     = 15
)

// Do carries out an action and waits for its end. If the unit fails, the error quotes the journal.
func (s Systemd) Do(ctx context.Context, action Action, name string) error {
	began := time.Now()
	err := s.submit(ctx, action, UnitName(name), true)
	if failure, ok := errors.AsType[*Error](err); ok && strings.HasPrefix(failure.message, "Job for ") {
		if lines := s.Journal(ctx, name, began); lines != "" {
			headline, _, _ := strings.Cut(failure.message, "\n")
			failure.message = headline + "\nThe journal says:\n" + lines
		}
	}
	return err
}

// Queue asks for an action and does not wait for it.
func (s Systemd) Queue(ctx context.Context, action Action, name string) error {
	return s.submit(ctx, action, UnitName(name), false)
}

// Journal returns the last lines that a unit, or systemd about it, has logged since a moment. It is "" if there
// are none or they cannot be read.
func (s Systemd) Journal(ctx context.Context, name string, since time.Time) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_, _ = run(ctx, "journalctl", "--sync") // without it the last lines may be missing, and no more
	lines, _ := run(ctx, "journalctl", "--quiet", "--no-pager", "--output=cat", "--unit="+UnitName(name),
		"--lines="+strconv.Itoa(journalLines), fmt.Sprintf("--since=@%d.%06d", since.Unix(), since.Nanosecond()/1000))
	return lines
}

func (s Systemd) submit(ctx context.Context, action Action, unit string, wait bool) error {
	var bus *connection
	if isLiteral(unit) {
		bus = s.dial(ctx)
	}
	if bus == nil {
		args := []string{string(action), "--", unit}
		if !wait {
			args = append([]string{"--no-block"}, args...)
		}
		_, err := s.systemctl(ctx, args...)
		return err
	}
	defer bus.Close()

	ended := make(chan string, 1)
	if err := bus.enqueue(ctx, action, unit, ended); err != nil {
		return &Error{fmt.Sprintf("Failed to %s %s: %s", action, unit, err)}
	}
	if !wait {
		return nil
	}
	result, err := s.await(ctx, action, unit, ended)
	if err != nil || result == "done" || result == "skipped" {
		return err
	}
	return &Error{s.explain(ctx, unit, result)}
}

// isLiteral reports whether the bus takes a unit's name as it is. Only systemctl expands wildcards and escapes the rest.
func isLiteral(unit string) bool {
	return strings.Trim(unit, `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:-_.@\`) == ""
}

func (c *connection) enqueue(ctx context.Context, action Action, unit string, ended chan<- string) (err error) {
	const mode = "replace"
	switch action {
	case Start:
		_, err = c.StartUnitContext(ctx, unit, mode, ended)
	case Stop:
		_, err = c.StopUnitContext(ctx, unit, mode, ended)
	case Restart:
		_, err = c.RestartUnitContext(ctx, unit, mode, ended)
	case Reload:
		_, err = c.ReloadUnitContext(ctx, unit, mode, ended)
	case ForceReload:
		_, err = c.ReloadOrTryRestartUnitContext(ctx, unit, mode, ended)
	default:
		err = errors.New("there is no such action")
	}
	return err
}

// await returns a job's result. The signal that carries it is lost if the bus or systemd restarts meanwhile,
// and then the unit's state must tell.
func (s Systemd) await(ctx context.Context, action Action, name string, ended <-chan string) (string, error) {
	var idle *Unit
	for {
		select {
		case result := <-ended:
			return result, nil
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(jobCheckInterval):
		}
		switch {
		case idle == nil:
		case idle.failed && action != Stop:
			return "failed", nil
		default:
			return "done", nil
		}
		unit, err := s.Unit(ctx, name)
		if err != nil {
			return "", err
		}
		if !unit.hasJob {
			idle = &unit // the signal may be on its way, so it gets one more interval
		}
	}
}

// explain words the result of a job as systemctl does.
func (s Systemd) explain(ctx context.Context, unit, result string) string {
	switch result {
	case "canceled":
		return "Job for " + unit + " canceled."
	case "timeout":
		return "Job for " + unit + " timed out."
	case "dependency":
		return "A dependency job for " + unit + " failed. See 'journalctl -xe' for details."
	case "invalid":
		return unit + " is not active, cannot reload."
	case "assert":
		return "Assertion failed on job for " + unit + "."
	}
	fields, _ := s.Show(ctx, unit, "Result")
	return "Job for " + unit + " failed" + because(fields["Result"]) + "."
}

func because(result string) string {
	switch result {
	case "exit-code":
		return " because the control process exited with error code"
	case "signal", "core-dump":
		return " because a fatal signal was delivered to the control process"
	case "timeout":
		return " because a timeout was exceeded"
	case "resources":
		return " because of unavailable resources or another system error"
	case "protocol":
		return " because the service did not take the steps required by its unit configuration"
	case "start-limit-hit":
		return " because start of the service was attempted too often"
	}
	return ""
}
