package winsetup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
	"golang.org/x/sys/windows/svc/mgr"

	"pinch/internal/host"
	"pinch/internal/scm"
	"pinch/service"
)

// serviceTimeout is well above the 26 seconds that the Python minion's wrapper allows itself for a stop.
const serviceTimeout = 90 * time.Second

func serviceCommand(configDir string) string {
	return windows.ComposeCommandLine([]string{Program(), "service", "-c", configDir})
}

// presentConfig returns an empty one if there is no such service.
func presentConfig() (scm.Config, error) {
	config, err := scm.QueryConfig(host.ServiceName)
	if errors.Is(err, windows.ERROR_SERVICE_DOES_NOT_EXIST) {
		return scm.Config{}, nil
	} else if err != nil {
		return scm.Config{}, fmt.Errorf("reading the service %s: %w", host.ServiceName, err)
	}
	return config, nil
}

func presentCommand() (string, error) {
	config, err := presentConfig()
	return config.CommandLine, err
}

// serviceState is what a failed installation puts back. Its command is "" if there was no service.
type serviceState struct {
	command   string
	startType uint32
	running   bool
}

func presentService() (serviceState, error) {
	config, err := presentConfig()
	if config.CommandLine == "" {
		return serviceState{}, err
	}
	status, err := scm.QueryStatus(host.ServiceName)
	return serviceState{config.CommandLine, config.StartType, status.CurrentState != windows.SERVICE_STOPPED}, err
}

// programOf returns the program of a service's command line, whose path may have spaces and yet no quotes.
func programOf(command string) string {
	command, _ = registry.ExpandString(command)
	if end := strings.Index(strings.ToLower(command), ".exe"); end >= 0 {
		command = command[:end+len(".exe")]
	}
	return strings.Trim(command, `" `)
}

func isOurs(command string) bool { return strings.EqualFold(programOf(command), Program()) }

// configDirOf returns the config folder that a service uses, or "" for the default.
// Salt's wrapper, ssm.exe or nssm.exe, keeps the minion's arguments in the registry.
func configDirOf(command string) string {
	if command != "" && !isOurs(command) {
		command += " " + host.RegistryText(`SYSTEM\CurrentControlSet\Services\`+host.ServiceName+`\Parameters`, "AppParameters")
	}
	words, _ := windows.DecomposeCommandLine(command)
	for i, word := range words {
		if dir, ok := strings.CutPrefix(word, "--config-dir="); ok {
			return dir
		}
		if slices.Contains([]string{"-c", "--config-dir"}, word) && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}

func createService(command string) error {
	return scm.Create(host.ServiceName, scm.Settings{
		Type: new(uint32(windows.SERVICE_WIN32_OWN_PROCESS)), StartType: new(uint32(windows.SERVICE_AUTO_START)),
		ErrorControl: new(uint32(windows.SERVICE_ERROR_NORMAL)), CommandLine: &command,
		DisplayName: new(host.ServiceName), Description: new("Pinch, a Salt minion"),
	})
}

// redirectService keeps the service's account, dependencies and ACL.
func redirectService(command string) error {
	return scm.Change(host.ServiceName, scm.Settings{CommandLine: &command, StartType: new(uint32(windows.SERVICE_AUTO_START))})
}

// recoveryActions never gives up, since Windows repeats the last action.
func recoveryActions() []mgr.RecoveryAction {
	return []mgr.RecoveryAction{
		{Type: mgr.ServiceRestart, Delay: 5 * time.Second},
		{Type: mgr.ServiceRestart, Delay: 15 * time.Second},
		{Type: mgr.ServiceRestart, Delay: time.Minute},
	}
}

// setRecovery also counts a stop with an error code as a failure, not only a crash.
func setRecovery() error {
	manager, err := mgr.Connect()
	if err != nil {
		return err
	}
	defer func() { _ = manager.Disconnect() }()
	s, err := manager.OpenService(host.ServiceName)
	if err != nil {
		return err
	}
	defer s.Close()
	const forgetFailuresAfter = 24 * 60 * 60
	if err := s.SetRecoveryActions(recoveryActions(), forgetFailuresAfter); err != nil {
		return err
	}
	if err := s.SetRecoveryActionsOnNonCrashFailures(true); !errors.Is(err, windows.ERROR_INVALID_LEVEL) { // Wine lacks it
		return err
	}
	return nil
}

func control(ctx context.Context, action service.Action) error {
	ctx, cancel := context.WithTimeout(ctx, serviceTimeout)
	defer cancel()
	return service.Windows{}.Do(ctx, action, host.ServiceName)
}

// restartDaemon ends a daemon of ours that will not stop, and nothing that it has started.
func restartDaemon(ctx context.Context) error {
	const patience = 20 * time.Second
	stopCtx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if control(stopCtx, service.Stop) != nil {
		if status, err := scm.QueryStatus(host.ServiceName); err == nil && status.ProcessId != 0 {
			kill(int(status.ProcessId))
		}
	}
	return control(ctx, service.Restart)
}

// kill leaves a failure to show when the service is next asked to stop.
func kill(pid int) {
	if process, err := os.FindProcess(pid); err == nil && process.Kill() == nil {
		_, _ = process.Wait()
	}
}

// IsService reports whether a process is the daemon that the installed service runs.
func IsService(pid int) bool {
	command, _ := presentCommand()
	status, err := scm.QueryStatus(host.ServiceName)
	return err == nil && isOurs(command) && int(status.ProcessId) == pid
}
