//go:build unix

package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"pinch/internal/config"
	"pinch/internal/host"
)

// becomeUser switches to the account in the "user" setting. If that is the minion's owner, it first gets the
// minion's folders.
func becomeUser(cfg *config.Config, isOwner bool) error {
	name := cfg.Str("user")
	if name == "" || (name == "root" && os.Geteuid() == 0) {
		return nil
	}
	ctx := context.Background()
	accounts := &host.Accounts{}
	user, ok := accounts.User(ctx, name)
	switch {
	case !ok:
		return fmt.Errorf("User not found: '%s'", name)
	case user.UID == os.Geteuid():
		return nil
	case os.Geteuid() != 0:
		return fmt.Errorf("the config says to run as '%s', and only root can switch user", name)
	}
	if isOwner && cfg.Bool("verify_env") {
		if err := handOverFolders(cfg, user); err != nil {
			return err
		}
	}
	if err := errors.Join(syscall.Setgroups(accounts.GroupIDs(ctx, user)), syscall.Setgid(user.GID), syscall.Setuid(user.UID)); err != nil {
		return fmt.Errorf("switching to the user '%s': %w", name, err)
	}
	return errors.Join(os.Setenv("HOME", user.Home), os.Setenv("USER", user.Name), os.Setenv("LOGNAME", user.Name))
}

func handOverFolders(cfg *config.Config, user host.User) error {
	for _, setting := range []string{"pki_dir", "cachedir", "sock_dir"} {
		if err := handOver(cfg.Str(setting), user); err != nil {
			return fmt.Errorf("%s: %w", setting, err)
		}
	}
	err := handOverFile(cfg.Str("log_file"), user)
	if err == nil && !cfg.Bool("caller") {
		err = handOverFile(cfg.Str("pidfile"), user)
	}
	return err
}

// handOverFile is for a file in a folder that stays root's.
func handOverFile(path string, user host.User) error {
	if !filepath.IsAbs(path) || os.MkdirAll(filepath.Dir(path), 0o755) != nil {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o640)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return err // /dev/null is nobody's to give away
	}
	return file.Chown(user.UID, user.GID)
}

// handOver works through an os.Root because the user may already be able to plant links in the folder.
func handOver(dir string, user host.User) error {
	if err := host.MakePrivateDir(dir); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			err = root.Lchown(path, user.UID, user.GID)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // a running job has just removed it
		}
		return err
	})
}
