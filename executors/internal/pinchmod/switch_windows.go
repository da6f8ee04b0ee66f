package pinchmod

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/winsetup"
)

func (u *upgrader) findInstalled(ctx context.Context) (err error) {
	if _, err := os.Stat(winsetup.Program()); err != nil {
		return module.Errorf("%s is not installed, so there is nothing to upgrade", winsetup.Program())
	}
	if !host.IsAdministrator() {
		return module.Errorf("Only SYSTEM or an administrator can replace %s", winsetup.Program())
	}
	if err := winsetup.CheckIdle(); err != nil {
		return err
	}
	u.old, err = programVersion(ctx, winsetup.Program())
	u.installed = u.old // the program is all there is
	return err
}

func (u *upgrader) checkRestartable(context.Context) error {
	if !winsetup.IsService(u.daemon.PID) {
		return module.Errorf("The daemon does not run as the service %s, so it cannot be restarted", host.ServiceName)
	}
	return nil
}

func (u *upgrader) perform(ctx context.Context, dir string) (value.Value, error) {
	timeout := time.Duration(u.Timeout) * time.Second
	s := winsetup.Switch{
		Old:       winsetup.Build{Path: filepath.Join(dir, "pinch-old.exe"), Version: u.old, Timeout: max(timeout, leastRollbackWait)},
		New:       winsetup.Build{Path: filepath.Join(dir, "pinch-new.exe"), Version: u.wanted, Timeout: timeout},
		HasDaemon: u.hasDaemon, SockDir: u.env.Config.Str("sock_dir"), LogFile: u.env.Config.Str("log_file"),
	}
	if err := u.fetch(ctx, s.New.Path); err != nil {
		return u.reportUntouched(err), nil
	}
	if err := winsetup.CopyProgram(winsetup.Program(), s.Old.Path); err != nil {
		return nil, fmt.Errorf("Nothing was changed, since the way back could not be secured: %w", err)
	}
	switch outcome, err := s.Run(); {
	case err != nil:
		return nil, fmt.Errorf("The upgrade broke off: %w", err)
	case outcome.Failure == "":
		return u.reportChanged(), nil
	case outcome.RollbackFailure == "":
		return u.reportPutBack("", outcome.Failure), nil
	default:
		now, _ := programVersion(ctx, winsetup.Program())
		return u.reportStuck(now, outcome.Failure, outcome.RollbackFailure), nil
	}
}

// fetch leaves at program a pinch.exe that runs here and is of the wanted version.
func (u *upgrader) fetch(ctx context.Context, program string) error {
	file, err := u.download(ctx)
	if err != nil {
		return err
	}
	if err := unpack(file, program); err != nil {
		return err
	}
	version, err := programVersion(ctx, program)
	if err == nil && version != u.wanted {
		err = fmt.Errorf("the source is of version %s", version)
	}
	return err
}

func (u *upgrader) download(ctx context.Context) (file string, err error) {
	source := fileops.Source{
		URL:  cmp.Or(u.Source, fmt.Sprintf("salt://pinch/pinch-%s-windows-%s.zip", u.wanted, runtime.GOARCH)),
		Hash: u.SourceHash, Saltenv: u.env.DefaultSaltenv(),
	}
	shown := fileops.Redact(source.URL)
	var sum fileops.Sum
	if source.Hash != "" {
		if sum, err = source.Sum(ctx, u.env, ""); err != nil {
			return "", err
		}
	} else if source.IsRemote() {
		return "", fmt.Errorf("%s needs a source_hash", shown)
	}
	switch file, err = source.Fetch(ctx, u.env, sum); {
	case err != nil:
		return "", err
	case file == "":
		return "", fmt.Errorf("%s was not found", shown)
	case sum.Hex != "" && !sum.Matches(file):
		return "", fmt.Errorf("%s does not match the source_hash", shown)
	}
	return file, nil
}

// unpack takes pinch.exe from a zip. Any other file is taken to be the program itself.
func unpack(file, program string) error {
	archive, err := zip.OpenReader(file)
	if errors.Is(err, zip.ErrFormat) {
		return winsetup.CopyProgram(file, program)
	} else if err != nil {
		return err
	}
	defer archive.Close()
	for _, member := range archive.File {
		if path.Base(member.Name) != "pinch.exe" {
			continue
		}
		content, err := member.Open()
		if err != nil {
			return err
		}
		defer content.Close()
		return host.WriteFrom(program, content, host.WriteOptions{})
	}
	return errors.New("the zip has no pinch.exe")
}
