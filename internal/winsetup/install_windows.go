package winsetup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
	"golang.org/x/sys/windows/svc/eventlog"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/pypath"
	"pinch/internal/scm"
	"pinch/service"
)

// Options are the choices of an installation. What is left empty stays as the host has it.
type Options struct {
	Masters       []string
	ID, ConfigDir string
	// NoStart leaves the service stopped until the next boot, as for an image.
	NoStart bool
}

var errNotAdministrator = errors.New("this needs an administrator: run it from an elevated prompt")

// Install makes the running program the salt-minion service, in place of the Python minion or an earlier Pinch.
// If the service does not start, the one that was there is put back.
func Install(ctx context.Context, o Options) error {
	if !host.IsAdministrator() {
		return errNotAdministrator
	}
	previous, err := presentService()
	if err != nil {
		return err
	}
	if o.ConfigDir, err = filepath.Abs(cmp.Or(o.ConfigDir, configDirOf(previous.command), config.DefaultDir())); err != nil {
		return err
	}
	if err := claimRoot(); err != nil {
		return err
	}
	lock, err := lockSetup()
	if err != nil {
		return err
	}
	defer lock.Unlock()

	undoConfig, err := configure(o)
	if err != nil {
		return fmt.Errorf("nothing was installed: %w", err)
	}
	backup := filepath.Join(setupDir(), "previous.exe")
	defer os.Remove(backup)
	undoPrograms, err := replacePrograms(backup)
	if err != nil {
		return errors.Join(err, undoConfig())
	}
	log := markLogs(ErrorLog())
	if err := takeService(ctx, o, previous.command); err != nil {
		err = fmt.Errorf("the service was not installed: %w%s", err, log.since())
		return errors.Join(err, undoConfig(), undoPrograms(), giveBackService(ctx, previous))
	}
	return register()
}

// lockSetup keeps installations, removals and upgrades apart.
func lockSetup() (*host.FileLock, error) {
	if err := host.MakePrivateDir(setupDir()); err != nil {
		return nil, err
	}
	lock, err := host.TryLock(filepath.Join(setupDir(), "lock"))
	if errors.Is(err, host.ErrLocked) {
		return nil, errors.New("Another installation or upgrade of Pinch is running")
	}
	return lock, err
}

func setupDir() string { return filepath.Join(rootDir(), "var", "pinch-setup") }

func replacePrograms(backup string) (undo func() error, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	undo = removePrograms
	if pypath.Exists(Program()) {
		if err := CopyProgram(Program(), backup); err != nil {
			return nil, err
		}
		undo = func() error { return placePrograms(backup) }
	}
	if err := placePrograms(self); err != nil {
		return nil, errors.Join(err, undo()) // some of the three names may have changed
	}
	return undo, nil
}

// takeService changes the service before it stops it, so that if the stop ends this process too, a boot brings up Pinch.
func takeService(ctx context.Context, o Options, previous string) error {
	// Without this value, any user could move the minion's folders by making C:\salt\conf.
	if host.RegistryText(saltKey, "root_dir") == "" {
		if err := writeText(saltKey, "root_dir", rootDir()); err != nil {
			return err
		}
	}
	if previous != "" && !isOurs(previous) {
		if err := writeText(pinchKey, previousCommand, previous); err != nil {
			return err
		}
	}
	set := redirectService
	if previous == "" {
		set = createService
	}
	if err := set(serviceCommand(o.ConfigDir)); err != nil {
		return err
	}
	if err := setRecovery(); err != nil {
		return fmt.Errorf("setting its recovery actions: %w", err)
	}
	if o.NoStart {
		return control(ctx, service.Stop)
	}
	return control(ctx, service.Restart)
}

// giveBackService makes the service as it was, or deletes it if there was none.
func giveBackService(ctx context.Context, previous serviceState) error {
	if present, err := presentCommand(); present == "" {
		return err
	}
	if previous.command == "" {
		if err := control(ctx, service.Stop); err != nil {
			return err
		}
		return scm.Delete(host.ServiceName)
	}
	if err := redirectService(previous.command); err != nil {
		return err
	}
	action := service.Stop
	if previous.running {
		action = service.Restart
	}
	// The start type comes last, since a service that was running may have been disabled too.
	return errors.Join(control(ctx, action), scm.Change(host.ServiceName, scm.Settings{StartType: &previous.startType}))
}

func register() error {
	_ = eventlog.InstallAsEventCreate(eventSource, eventlog.Error) // it may be there already, and events arrive without it
	return editPath(func(entries []string) []string { return withDir(entries, programDir()) })
}

// Uninstall removes Pinch, and leaves the config, keys and cache. If Pinch took over the service of a Python minion that
// is still installed, that one runs again, and restored is true.
func Uninstall(ctx context.Context) (restored bool, err error) {
	if !host.IsAdministrator() {
		return false, errNotAdministrator
	}
	lock, err := lockSetup()
	if err != nil {
		return false, err
	}
	defer func() {
		lock.Unlock()
		_ = os.RemoveAll(setupDir()) // it holds only copies
	}()
	present, err := presentCommand()
	if err != nil {
		return false, err
	}
	if isOurs(present) {
		previous := host.RegistryText(pinchKey, previousCommand)
		if restored = previous != "" && pypath.Exists(programOf(previous)); !restored {
			previous = ""
		}
		if err := giveBackService(ctx, serviceState{previous, windows.SERVICE_AUTO_START, true}); err != nil {
			return false, fmt.Errorf("the service %s: %w", host.ServiceName, err)
		}
	}
	_ = eventlog.Remove(eventSource) // neither need be there
	_ = registry.DeleteKey(registry.LOCAL_MACHINE, pinchKey)
	return restored, errors.Join(editPath(func(entries []string) []string { return withoutDir(entries, programDir()) }), removePrograms())
}
