package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"pinch/internal/daemon"
	"pinch/internal/host"
	"pinch/internal/logging"
	"pinch/internal/value"
	"pinch/transport"
)

// detachedFlag marks the copy that --daemon leaves in the background. It reports on standard output how its start went.
const detachedFlag = "detached"

const startedMessage = "started"

func newMinionCommand() *command {
	c := newSaltCommand("salt-minion", "[options]")
	c.setting("user", "u", "user", "run as this `user`")
	c.BoolP("daemon", "d", false, "run in the background")
	c.setting("pid-file", "", "pidfile", "write the process id to this `file`")
	c.Bool("disable-keepalive", false, "has no effect: Pinch leaves restarts to the service manager")
	c.Bool(detachedFlag, false, "")
	c.Lookup(detachedFlag).Hidden = true
	return c
}

func runMinion(args []string) error {
	c := newMinionCommand()
	if err := c.parse(args); err != nil {
		return err
	}
	if c.NArg() > 0 {
		return c.usageError("unexpected argument: " + c.Arg(0))
	}
	if c.on("daemon") && !c.on(detachedFlag) {
		return detach(args)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// Neither losing the log's reader nor the HUP of a script that rotates logs is a reason to stop.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)

	d, err := startDaemon(ctx, c)
	if err == nil {
		defer writePIDFile(d.Config.Str("pidfile"), d.Log)()
	}
	if c.on(detachedFlag) {
		leaveCaller()
		reportStart(err)
	}
	if err != nil {
		return err
	}
	return runDaemon(ctx, d)
}

func runDaemon(ctx context.Context, d *daemon.Daemon) error {
	if err := d.Run(ctx); err != nil {
		d.Log.Log(ctx, logging.LevelCritical, "Stopping: "+err.Error())
		return &exitError{code: signInExitCode(err)}
	}
	return nil
}

func startDaemon(ctx context.Context, c *command) (*daemon.Daemon, error) {
	cfg, log, err := c.load(value.NewDict())
	if err != nil {
		return nil, err
	}
	// Under systemd it can only be our predecessor on its way out, which must not keep the host without a minion.
	if pid := pythonMinion(cfg.Str("pidfile")); pid != 0 && os.Getenv("NOTIFY_SOCKET") == "" {
		return nil, fmt.Errorf("The Python minion is already running, as process %d. Stop it first, or each job would run twice", pid)
	}
	return daemon.New(ctx, cfg, log)
}

// pythonMinion returns the process in a pid file if it is a Python minion, which knows nothing of our lock, or else 0.
func pythonMinion(pidFile string) int {
	text, _ := os.ReadFile(pidFile)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	program, _, _ := strings.Cut(strings.ReplaceAll(string(command), "\x00", " "), " ")
	if pid == os.Getppid() || !strings.Contains(filepath.Base(program), "python") || !strings.Contains(string(command), "salt-minion") {
		return 0
	}
	return pid
}

func signInExitCode(err error) int {
	switch {
	case errors.Is(err, transport.ErrKeyPending):
		return exitKeyPending
	case errors.Is(err, transport.ErrKeyRejected):
		return exitKeyRejected
	case errors.Is(err, transport.ErrFingerMismatch):
		return exitBadFinger
	}
	return exitFailure
}

// detach returns once the copy in the background has started, or with its reason for not starting.
func detach(args []string) error {
	cmd, err := host.Self(append([]string{"minion", "--" + detachedFlag}, args...)...)
	if err != nil {
		return err
	}
	report, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	message, _ := io.ReadAll(report)
	if string(message) == startedMessage {
		return nil
	}
	_ = cmd.Wait() // the exit code says it all
	return exitf(cmd.ProcessState.ExitCode(), "%s", message)
}

func reportStart(err error) {
	host.NameProcess("salt-minion")
	if err != nil {
		fmt.Print(err)
	} else {
		fmt.Print(startedMessage)
	}
	os.Stdout.Close()
	_, _ = os.OpenFile(os.DevNull, os.O_WRONLY, 0) // so that no file of ours becomes descriptor 1
}

// writePIDFile returns a function that removes the file again. The daemon's lock, not this file, keeps others out.
func writePIDFile(path string, log *slog.Logger) (remove func()) {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = host.WriteFile(path, []byte(strconv.Itoa(os.Getpid())), host.WriteOptions{Mode: 0o644, NoSync: true})
	}
	if err != nil {
		log.Warn("Could not write the pid file", "error", err)
		return func() {}
	}
	return func() { _ = os.Remove(path) }
}
