package service

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// UnitFiles maps the full name of each unit file to its state, such as "enabled", "disabled" or "static".
func (s Systemd) UnitFiles(ctx context.Context) (map[string]string, error) {
	return s.unitFiles(ctx)
}

func (s Systemd) unitFiles(ctx context.Context, patterns ...string) (map[string]string, error) {
	states := map[string]string{}
	if bus := s.dial(ctx); bus != nil {
		defer bus.Close()
		if files, err := bus.ListUnitFilesByPatternsContext(ctx, nil, patterns); err == nil {
			for _, file := range files {
				states[path.Base(file.Path)] = file.Type
			}
			return states, nil
		}
	}
	out, err := s.systemctl(ctx, append([]string{"list-unit-files", "--full", "--no-legend", "--"}, patterns...)...)
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) >= 2 {
			states[fields[0]] = fields[1]
		}
	}
	return states, err
}

func (s Systemd) hasFile(ctx context.Context, unit string) bool {
	states, _ := s.unitFiles(ctx, unit) // systemctl fails when nothing matches
	return states[unit] != ""
}

// Enabled reports whether a unit needs no enabling: it is enabled, or is static or otherwise started by something else.
// An alias stands for its unit.
func (s Systemd) Enabled(ctx context.Context, name string) (bool, error) {
	unit := UnitName(name)
	states, _ := s.unitFiles(ctx, unit) // whatever it cannot tell, systemctl is asked below
	switch states[unit] {
	case "enabled", "static":
		return true, nil
	case "disabled", "masked":
		return false, nil
	case "alias":
		fields, err := s.Show(ctx, unit, "Id")
		if err != nil {
			return succeeded(err)
		}
		unit = fields["Id"]
	}
	// Only systemctl knows of template instances and init scripts.
	_, err := s.systemctl(ctx, "is-enabled", "--", unit)
	return succeeded(err)
}

// SetEnabled enables or disables a unit. It always runs systemctl, which also keeps an init script of the same
// name in step.
func (s Systemd) SetEnabled(ctx context.Context, name string, enabled bool) error {
	verb := "disable"
	if enabled {
		verb = "enable"
	}
	_, err := s.systemctl(ctx, verb, "--", UnitName(name))
	return err
}

// Masked reports whether a unit is masked for good or, with runtime, until the next boot.
func (s Systemd) Masked(name string, runtime bool) bool {
	dir := "/etc/systemd/system"
	if runtime {
		dir = "/run/systemd/system"
	}
	target, _ := os.Readlink(filepath.Join(s.Root, dir, UnitName(name)))
	return target == "/dev/null"
}

// SetMasked masks or unmasks a unit, for good or, with runtime, until the next boot.
func (s Systemd) SetMasked(ctx context.Context, name string, masked, runtime bool) error {
	args := []string{"unmask"}
	if masked {
		args = []string{"mask"}
	}
	if runtime {
		args = append(args, "--runtime")
	}
	_, err := s.systemctl(ctx, append(args, "--", UnitName(name))...)
	return err
}
