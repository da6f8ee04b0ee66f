package pipmod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/source"
	"pinch/internal/value"
)

// change runs a pip command that alters the environment, with the given requirements files.
func (c *command) change(ctx context.Context, env *module.Env, requirements value.Value, saltenv string) (*value.Dict, error) {
	defer env.Memo.Forget(versionKey{c.BinEnv})
	for _, name := range commaList(requirements) {
		path, onServer := name, source.Parse(name).Scheme == source.Salt
		if onServer {
			var err error
			if path, err = source.Cache(ctx, env, name, saltenv); errors.Is(err, fs.ErrNotExist) {
				return value.DictOf("result", false, "comment", "pip requirements file '"+name+"' not found"), nil
			} else if err != nil {
				return nil, err
			}
		}
		if user, known := env.Accounts.Resolve(ctx, c.User); c.User != "" && known && (onServer || c.Cwd == "" && pypath.IsFile(path)) {
			dir, err := os.MkdirTemp("", "pinch-pip-")
			if err != nil {
				return nil, err
			}
			defer os.RemoveAll(dir)
			path = pypath.Abs(path)
			if err := errors.Join(copyChain(path, dir), fileops.ChownTree(dir, host.Ownership{UID: user.UID, GID: user.GID})); err != nil {
				return nil, err
			}
			path = filepath.Join(dir, path)
		}
		c.option("--requirement", path)
	}
	if len(c.private) > 0 {
		path, err := c.writePrivate(ctx, env)
		defer os.Remove(path)
		if err != nil {
			return nil, err
		}
		c.option("--requirement", path)
	}
	return c.run(ctx, env)
}

func (c *command) writePrivate(ctx context.Context, env *module.Env) (path string, err error) {
	file, err := os.CreateTemp("", "pinch-pip-*.txt")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(strings.Join(c.private, "\n") + "\n")
	if user, known := env.Accounts.Resolve(ctx, c.User); err == nil && c.User != "" && known {
		err = file.Chown(user.UID, user.GID)
	}
	return file.Name(), errors.Join(err, file.Close())
}

// copyChain copies a requirements file, and those that it refers to, under dir with their whole paths. That lets a
// user read what only root can, and keeps relative references working.
func copyChain(path, dir string) error {
	duplicate := filepath.Join(dir, path)
	if pypath.Exists(duplicate) {
		return nil
	}
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(duplicate), 0o700)
	}
	if err == nil {
		err = host.WriteFile(duplicate, text, host.WriteOptions{NoSync: true})
	}
	reference := regexp.MustCompile(`(?m)^\s*(?:-[rc]|--requirement|--constraint)[= \t]*(\S+)`)
	for _, m := range reference.FindAllStringSubmatch(string(text), -1) {
		if other := filepath.Join(filepath.Dir(path), m[1]); !filepath.IsAbs(m[1]) && pypath.IsFile(other) {
			err = errors.Join(err, copyChain(other, dir))
		}
	}
	return err
}
