package service

import (
	"context"
	"os"
	"path"
	"strings"
	"time"

	"github.com/coreos/go-systemd/v22/dbus"
)

const dialLimit = 5 * time.Second

// Systemd controls systemd. The zero value is ready to use.
//
// It talks over the system bus, and runs systemctl on a host that has none. No connection outlasts a call.
type Systemd struct {
	// Root, if set, is another file system tree, whose unit files are read and changed instead of this host's.
	Root string
}

// SystemdBooted reports whether systemd is this host's init.
func SystemdBooted() bool {
	_, err := os.Stat("/run/systemd/system")
	return err == nil
}

// UnitName adds ".service" to a name that has no unit type.
func UnitName(name string) string {
	switch path.Ext(name) {
	case ".service", ".socket", ".device", ".mount", ".automount", ".swap", ".target", ".path", ".timer", ".slice", ".scope":
		return name
	}
	return name + ".service"
}

// Unit is what systemd knows of a unit at one moment.
type Unit struct {
	// Found says that there is such a unit, even if it is masked or broken.
	Found bool
	// Active says that it runs, or has finished and remains.
	Active bool
	// Stale says that its files have changed since systemd read them.
	Stale bool

	failed, hasJob bool
}

// Unit returns the state of a unit.
func (s Systemd) Unit(ctx context.Context, name string) (Unit, error) {
	name = UnitName(name)
	if strings.Contains(name, "@.") {
		return Unit{Found: s.hasFile(ctx, name)}, nil // a template has a file but no state
	}
	if bus := s.dial(ctx); bus != nil {
		defer bus.Close()
		if fields, err := bus.GetUnitPropertiesContext(ctx, name); err == nil {
			job, _ := fields["Job"].([]any)
			hasJob := len(job) > 0 && job[0] != uint32(0)
			return newUnit(fields["LoadState"], fields["ActiveState"], fields["NeedDaemonReload"] == true, hasJob), nil
		}
	}
	fields, err := s.Show(ctx, name, "LoadState", "ActiveState", "NeedDaemonReload", "Job")
	hasJob := fields["Job"] != "" && fields["Job"] != "0"
	return newUnit(fields["LoadState"], fields["ActiveState"], fields["NeedDaemonReload"] == "yes", hasJob), err
}

func newUnit(loadState, activeState any, stale, hasJob bool) Unit {
	active := activeState == "active" || activeState == "reloading" || activeState == "refreshing"
	return Unit{Found: active || loadState != "not-found", Active: active, Stale: stale, failed: activeState == "failed", hasJob: hasJob}
}

// Show returns properties of a unit as systemctl prints them: the named ones, or all that are set.
func (s Systemd) Show(ctx context.Context, name string, properties ...string) (map[string]string, error) {
	args := []string{"show"}
	if len(properties) > 0 {
		args = append(args, "--property="+strings.Join(properties, ","))
	}
	out, err := s.systemctl(ctx, append(args, "--", UnitName(name))...)
	fields := map[string]string{}
	for line := range strings.Lines(out) {
		key, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		fields[key] = text
	}
	return fields, err
}

// RunningUnits returns the full names of the units that have a running process or its like.
func (s Systemd) RunningUnits(ctx context.Context) ([]string, error) {
	var names []string
	if bus := s.dial(ctx); bus != nil {
		defer bus.Close()
		units, err := bus.ListUnitsFilteredContext(ctx, []string{"running"})
		for _, unit := range units {
			names = append(names, unit.Name)
		}
		return names, err
	}
	out, err := s.systemctl(ctx, "list-units", "--state=running", "--full", "--plain", "--no-legend")
	for line := range strings.Lines(out) {
		name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		names = append(names, name)
	}
	return names, err
}

// DaemonReload makes systemd read all unit files again.
func (s Systemd) DaemonReload(ctx context.Context) error {
	if bus := s.dial(ctx); bus != nil {
		defer bus.Close()
		if bus.ReloadContext(ctx) == nil {
			return nil
		}
	}
	_, err := s.systemctl(ctx, "daemon-reload")
	return err
}

// connection is a connection to systemd, with the context that it lives in.
type connection struct {
	*dbus.Conn
	hangUp context.CancelFunc
}

func (c *connection) Close() {
	c.Conn.Close()
	c.hangUp()
}

// dial returns nil where the bus is of no use, so that the caller runs systemctl.
func (s Systemd) dial(ctx context.Context) *connection {
	if s.Root != "" || !SystemdBooted() {
		return nil
	}
	// The bus is itself a service that starts on demand. If it cannot, its socket accepts and never answers.
	ctx, hangUp := context.WithCancel(ctx)
	defer time.AfterFunc(dialLimit, hangUp).Stop()
	bus, err := dbus.NewSystemConnectionContext(ctx)
	if err != nil {
		hangUp()
		return nil
	}
	return &connection{bus, hangUp}
}

func (s Systemd) systemctl(ctx context.Context, args ...string) (string, error) {
	argv := []string{"systemctl", "--no-pager", "--no-ask-password"}
	if s.Root != "" {
		argv = append(argv, "--root="+s.Root)
	}
	return run(ctx, append(argv, args...)...)
}
