package config

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/value"
)

// DefaultDir is the folder that holds the config when the command line names none.
func DefaultDir() string { return cmp.Or(os.Getenv("SALT_CONFIG_DIR"), systemPath(configSubdir)) }

// GrainsFile is the file of static grains, which lies beside the main config file.
func (c *Config) GrainsFile() string {
	return filepath.Join(filepath.Dir(c.Str("conf_file")), "grains")
}

// IncludeDir is where the minion saves settings for its next start: minion.d, or the folder of the first
// default_include.
func (c *Config) IncludeDir() string {
	pattern := append(c.Strings("default_include"), "")[0]
	return resolve(filepath.Dir(pattern), filepath.Dir(c.Str("conf_file")))
}

func systemPath(path string) string { return filepath.Join(systemRoot(), filepath.FromSlash(path)) }

func platformDefaults() *value.Dict {
	roots := func(paths ...string) *value.Dict {
		for i, path := range paths {
			paths[i] = systemPath(path)
		}
		return value.DictOf("base", paths)
	}
	opts := value.DictOf(
		"user", currentUser(),
		"root_dir", systemRoot(),
		"conf_file", systemPath(configSubdir+"/minion"),
		"pki_dir", systemPath(configSubdir+"/pki/minion"),
		"cachedir", systemPath("var/cache/salt/minion"),
		"extension_modules", systemPath("var/cache/salt/minion/extmods"),
		"sock_dir", systemPath("var/run/salt/minion"),
		"pidfile", systemPath("var/run/salt-minion.pid"),
		"log_file", systemPath("var/log/salt/minion"),
		"file_roots", roots("srv/salt", "srv/spm/salt"),
		"pillar_roots", roots("srv/pillar", "srv/spm/pillar"),
		"thorium_roots", roots("srv/thorium"),
		"winrepo_dir", systemPath("srv/salt/win/repo"),
		"winrepo_dir_ng", systemPath("srv/salt/win/repo-ng"),
		"ipc_mode", "ipc",
		"master_tries", 1,
	)
	if runtime.GOOS == "windows" {
		opts.Update(value.DictOf("ipc_mode", "tcp", "master_tries", -1))
	}
	return opts
}

func currentUser() string {
	if os.Geteuid() == 0 {
		return "root"
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
}

// derivePaths works out the folders that depend on other settings, and moves them under root_dir.
func (c *Config) derivePaths() {
	c.addIDToPaths()
	// Salt's guard against socket paths that are too long.
	if len(c.Str("sock_dir")) > len(c.Str("cachedir"))+10 {
		c.opts.Set("sock_dir", filepath.Join(c.Str("cachedir"), ".salt-unix"))
	}
	if !c.Bool("extension_modules") {
		c.opts.Set("extension_modules", filepath.Join(c.Str("cachedir"), "extmods"))
	}
	if !c.Bool("utils_dirs") {
		c.opts.Set("utils_dirs", []string{filepath.Join(c.Str("extension_modules"), "utils")})
	}
	for _, key := range []string{"pki_dir", "cachedir", "sock_dir", "extension_modules", "pidfile", "log_file"} {
		if path := c.Str(key); path != "" && !strings.Contains(path, "://") {
			c.opts.Set(key, c.underRoot(path))
		}
	}
	c.opts.Set("__cachedir", c.Get("cachedir"))
	c.opts.Set("file_roots", expandRoots(c.opts.GetDict("file_roots")))
	c.opts.Set("pillar_roots", expandRoots(c.opts.GetDict("pillar_roots")))
}

func (c *Config) addIDToPaths() {
	for _, key := range c.Strings("append_minionid_config_dirs") {
		dir, base := filepath.Split(c.Str(key))
		switch key {
		case "pki_dir", "cachedir", "extension_modules":
			c.opts.Set(key, filepath.Join(dir, base, c.Str("id")))
		case "default_include":
			c.opts.Set(key, filepath.Join(dir, c.Str("id"), base))
		case "pidfile":
			c.opts.Set(key, filepath.Join(dir, "salt", c.Str("id"), base))
		}
	}
}

// underRoot moves a path from the system's root to root_dir, unless it is there already or on another drive.
func (c *Config) underRoot(path string) string {
	root, err := filepath.Abs(cmp.Or(c.Str("root_dir"), systemRoot()))
	if err != nil {
		root = c.Str("root_dir")
	}
	if _, inside := cutDir(path, root); inside {
		return filepath.Clean(path)
	}
	if rest, inside := cutDir(path, systemRoot()); inside {
		return filepath.Join(root, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

func cutDir(path, dir string) (rest string, inside bool) {
	const separator = string(filepath.Separator)
	return strings.CutPrefix(path+separator, strings.TrimRight(dir, separator)+separator)
}

// expandRoots names each environment by text, and expands the wildcards in its folders.
func expandRoots(roots *value.Dict) *value.Dict {
	expanded := value.NewDict()
	for saltenv, listed := range roots.Fields() {
		items, _ := value.Items(listed)
		var dirs []string
		for _, item := range items {
			if dir := value.String(item); glob.HasMagic(dir) {
				dirs = append(dirs, glob.Expand(dir)...)
			} else {
				dirs = append(dirs, dir)
			}
		}
		expanded.Set(saltenv, dirs)
	}
	return expanded
}
