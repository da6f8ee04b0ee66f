package service

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/host"
)

// SysV controls the scripts in /etc/init.d. The zero value is ready to use.
type SysV struct {
	// Root, if set, is another file system tree for Scripts and EnabledScripts to read.
	Root string
}

// Scripts returns the sorted names of the init scripts.
func (s SysV) Scripts() []string {
	dir := filepath.Join(s.Root, "/etc/init.d")
	entries, _ := os.ReadDir(dir) // many hosts have no such folder
	var names []string
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			names = append(names, entry.Name())
		}
	}
	return names
}

// EnabledScripts returns the sorted names of the scripts that start at boot or in the present runlevel.
func (s SysV) EnabledScripts(ctx context.Context) []string {
	var names []string
	levels := []string{runlevel(ctx)}
	if !SystemdBooted() { // systemd runs no scripts of early boot
		levels = append(levels, "S")
	}
	for _, level := range levels {
		links, _ := os.ReadDir(filepath.Join(s.Root, "/etc/rc"+level+".d"))
		for _, link := range links {
			if name := link.Name(); name[0] == 'S' && len(name) > len("S00") {
				names = append(names, name[len("S00"):])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// runlevel is 2 where init keeps none, as in a container.
func runlevel(ctx context.Context) string {
	out, _ := run(ctx, "runlevel")
	if levels := strings.Fields(out); len(levels) == 2 {
		return levels[1]
	}
	return "2"
}

// SetEnabled makes a script start at boot, or not, with update-rc.d or chkconfig.
func (SysV) SetEnabled(ctx context.Context, name string, enabled bool) error {
	var register, toggle []string
	switch {
	case installed("update-rc.d"):
		register, toggle = []string{"update-rc.d", name, "defaults"}, []string{"update-rc.d", name, "disable"}
		if enabled {
			toggle[2] = "enable"
		}
	case installed("chkconfig"):
		register, toggle = []string{"chkconfig", "--add", name}, []string{"chkconfig", name, "off"}
		if enabled {
			toggle[2] = "on"
		}
	default:
		return errors.New("Unable to find sysv service manager (tried update-rc.d, chkconfig)")
	}
	// Neither tool can switch a script that has no links yet. Links that exist are left as they are.
	if _, err := run(ctx, register...); err != nil {
		return err
	}
	_, err := run(ctx, toggle...)
	return err
}

// Do has a script carry out an action.
func (SysV) Do(ctx context.Context, action Action, name string) error {
	argv := []string{"service", name, string(action)}
	if !installed("service") {
		argv = []string{filepath.Join("/etc/init.d", filepath.Base(name)), string(action)}
	}
	_, err := run(ctx, argv...)
	return err
}

// Running asks a script whether its service runs.
func (s SysV) Running(ctx context.Context, name string) (bool, error) {
	return succeeded(s.Do(ctx, "status", name))
}

func installed(tool string) bool { return host.Which(tool) != "" }
