package winsetup

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
)

// SwitchCommand is the word on pinch's command line that runs ServeSwitch.
const SwitchCommand = "finish-upgrade"

const (
	switchFormat = 1
	statusPoll   = 200 * time.Millisecond
)

// Switch is the part of an upgrade in which the host may be without a daemon.
type Switch struct {
	Format int
	// Old is a copy of the installed program, and New the one to install.
	Old, New Build
	// HasDaemon says that the service is to be restarted, and must then sign in.
	HasDaemon        bool
	SockDir, LogFile string
}

// Build is a pinch.exe, with the time that its daemon gets to sign in.
type Build struct {
	Path, Version string
	Timeout       time.Duration
}

// Outcome holds why the new version failed and, if so, why going back did.
type Outcome struct{ Failure, RollbackFailure string }

// DaemonProbe asks the daemon that listens under a sock_dir how it is.
type DaemonProbe func(ctx context.Context, sockDir string) (module.DaemonStatus, error)

// CheckIdle fails while an installation or a switch is under way, whose files must be left alone.
func CheckIdle() error {
	lock, err := lockSetup()
	if err == nil {
		lock.Unlock()
	}
	return err
}

// Run has the copy of the old program do the switch, outside the job's own job object.
// So the switch, and its rollback, go on even if the job is killed.
func (s Switch) Run() (outcome Outcome, err error) {
	s.Format = switchFormat
	order, err := json.Marshal(s)
	if err != nil {
		return outcome, err
	}
	var answer, complaint bytes.Buffer
	start := func(flags uint32) (*exec.Cmd, error) {
		cmd := exec.Command(s.Old.Path, SwitchCommand)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(order), &answer, &complaint
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP | flags}
		return cmd, cmd.Start()
	}
	cmd, err := start(windows.CREATE_BREAKAWAY_FROM_JOB)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) { // salt-call may run in a job object that lets nobody leave
		cmd, err = start(0)
	}
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		return outcome, fmt.Errorf("%s: %w", strings.TrimSpace(s.Old.Path+" "+complaint.String()), err)
	}
	return outcome, json.Unmarshal(answer.Bytes(), &outcome)
}

// ServeSwitch is the other side of Run.
func ServeSwitch(ctx context.Context, order io.Reader, answer io.Writer, probe DaemonProbe) error {
	var s Switch
	if err := json.NewDecoder(order).Decode(&s); err != nil || s.Format != switchFormat {
		return errors.New("this command takes its orders from pinch.upgrade")
	}
	_ = os.Chdir(programDir()) // so as to keep no other folder busy
	lock, err := lockSetup()
	if err != nil {
		return err
	}
	defer lock.Unlock()

	var outcome Outcome
	if err := s.activate(ctx, s.New, probe); err != nil {
		outcome.Failure = err.Error()
		ReportError(fmt.Sprintf("Pinch %s failed, and %s is being put back: %s", s.New.Version, s.Old.Version, err))
		if err := s.activate(ctx, s.Old, probe); err != nil {
			outcome.RollbackFailure = err.Error()
			ReportError(fmt.Sprintf("Going back to Pinch %s failed: %s", s.Old.Version, err))
		}
	}
	return json.NewEncoder(answer).Encode(outcome)
}

// activate installs a build, and waits for a daemon of it to sign in.
func (s Switch) activate(ctx context.Context, build Build, probe DaemonProbe) error {
	if err := placePrograms(build.Path); err != nil || !s.HasDaemon {
		return err
	}
	log := markLogs(s.LogFile, ErrorLog())
	if err := restartDaemon(ctx); err != nil {
		return fmt.Errorf("the daemon did not start: %w%s", err, log.since())
	}
	ctx, cancel := context.WithTimeout(ctx, build.Timeout)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(statusPoll) {
		if status, _ := probe(ctx, s.SockDir); status.Ready && status.Version == build.Version {
			return nil
		}
	}
	return fmt.Errorf("the daemon did not sign in to the master within %s%s", build.Timeout, log.since())
}
