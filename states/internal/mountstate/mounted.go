package mountstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/value"
)

type mountedArgs struct {
	Name             string         `salt:"name"`
	Device           string         `salt:"device"`
	Fstype           string         `salt:"fstype"`
	Mkmnt            bool           `salt:"mkmnt,default=False"`
	Opts             value.Value    `salt:"opts,default=defaults"`
	Dump             string         `salt:"dump,default=0"`
	PassNum          string         `salt:"pass_num,default=0"`
	Config           string         `salt:"config,default=/etc/fstab"`
	Persist          bool           `salt:"persist,default=True"`
	Mount            bool           `salt:"mount,default=True"`
	User             value.Value    `salt:"user,default=None"`
	MatchOn          value.Value    `salt:"match_on,default=auto"`
	DeviceNameRegex  []string       `salt:"device_name_regex,default=None"`
	InvisibleOptions []string       `salt:"extra_mount_invisible_options,default=None"`
	InvisibleKeys    []string       `salt:"extra_mount_invisible_keys,default=None"`
	IgnoreFsKeys     *value.Dict    `salt:"extra_mount_ignore_fs_keys,default=None"`
	TranslateOptions *value.Dict    `salt:"extra_mount_translate_options,default=None"`
	HiddenOpts       value.Value    `salt:"hidden_opts,default=None"`
	CopyActiveOpts   bool           `salt:"bind_mount_copy_active_opts,default=True"`
	_                module.Ignored `salt:"**kwargs"`
}

// mounter is one run of mount.mounted.
type mounter struct {
	mountedArgs
	env      *module.Env
	point    string // the name without symlinks
	opts     []string
	active   *value.Dict
	result   module.Result
	finished bool // the result stands, and fstab is not to be looked at
}

// mounted makes sure that a device is mounted at a path with the given options, and with persist that fstab says so.
// Other options bring a remount, and another device is unmounted first.
func mounted(ctx context.Context, env *module.Env, a mountedArgs) (module.Result, error) {
	for _, required := range [][2]string{{"name", a.Name}, {"device", a.Device}, {"fstype", a.Fstype}} {
		if required[1] == "" {
			return module.Failedf("Must provide %s to mount.mounted", required[0]), nil
		}
	}
	a.Name = trimSlashes(a.Name)
	m := &mounter{
		mountedArgs: a, env: env, point: pypath.Real(a.Name), opts: systool.MountOptions(a.Opts),
		result: module.Changed("", value.NewDict()),
	}
	if err := m.run(ctx); err != nil {
		return failed(m.result, err), nil
	}
	return m.result, nil
}

func (m *mounter) run(ctx context.Context) error {
	if err := m.look(ctx); err != nil {
		return err
	}
	wanted, err := m.wantedDevice(ctx)
	if err != nil {
		return err
	}
	if m.current() != nil && m.Mount {
		if err := m.correctOptions(ctx); err != nil || m.finished {
			return err
		}
		if err := m.correctDevice(ctx, wanted); err != nil {
			return err
		}
	}
	switch {
	case m.current() != nil:
	case m.Mount:
		err = m.mount(ctx)
	default:
		err = m.prepare(ctx)
	}
	if err != nil || m.finished {
		return err
	}
	return m.record(ctx)
}

func (m *mounter) look(ctx context.Context) (err error) {
	m.active, err = activeMounts(ctx, m.env)
	return err
}

// current is what is mounted at the path, or nil.
func (m *mounter) current() *value.Dict { return m.active.GetDict(systool.EscapeBlanks(m.point)) }

func (m *mounter) foresee(comment string) {
	m.result.Outcome, m.result.Comment = module.WouldChange, comment
}

func (m *mounter) mount(ctx context.Context) error {
	exists := pypath.Exists(m.Name)
	m.finished = m.env.Test
	switch {
	case m.env.Test && exists:
		m.foresee(m.Name + " would be mounted")
	case m.env.Test && m.Mkmnt:
		m.foresee(m.Name + " would be created and mounted")
	case m.env.Test:
		m.foresee(m.Name + " does not exist and would not be created")
	case !exists && !m.Mkmnt:
		return module.Errorf("Mount directory is not present")
	default:
		if err := attempt(ctx, m.env, "mount.mount", m.Name, m.Device, m.Mkmnt, m.Fstype, m.opts, m.User); err != nil {
			return err
		}
		if err := m.look(ctx); err != nil || m.current() == nil {
			return err // with nofail, mount succeeds for a device that is missing
		}
		m.result.Comment = "Target was successfully mounted"
		m.result.Changes.Set("mount", true)
	}
	return nil
}

// prepare deals with the mount point of a device that is not to be mounted now.
func (m *mounter) prepare(ctx context.Context) (err error) {
	switch exists := pypath.Exists(m.Name); {
	case exists && m.env.Test:
		m.result.Comment = m.Name + " would not be mounted"
	case exists:
		m.result.Comment = m.Name + " not mounted"
	case m.env.Test && m.Mkmnt:
		m.foresee(m.Name + " would be created, but not mounted")
	case m.env.Test:
		m.foresee(m.Name + " does not exist and would neither be created nor mounted")
	case m.Mkmnt:
		_, err = m.env.Call(ctx, "file.mkdir", m.Name, module.Kw("user", m.User))
		m.result.Comment = m.Name + " was created, not mounted"
	default:
		m.result.Comment = m.Name + " not present and not mounted"
	}
	return err
}

// record brings the cache of options and fstab up to date.
func (m *mounter) record(ctx context.Context) error {
	if err := m.rememberOptions(ctx); err != nil || !m.Persist {
		return err
	}
	outcome, err := systool.CallText(ctx, m.env, "mount.set_fstab", m.Name, m.Device, m.Fstype, m.opts, m.Dump, m.PassNum,
		m.Config, m.env.Test, m.MatchOn)
	switch {
	case err != nil:
		return err
	case outcome == "present":
		m.result.Comment += ". Entry already exists in the fstab."
	case m.env.Test:
		m.foresee(m.result.Comment + ". " + fmt.Sprintf(fstabForecast(outcome, m.Mount), m.Name))
	default:
		m.result = withFstabEdit(m.result, outcome)
	}
	return nil
}

func fstabForecast(outcome string, isMounted bool) string {
	switch {
	case outcome == "new" && isMounted:
		return "%s is mounted, but needs to be written to the fstab in order to be made persistent."
	case outcome == "new":
		return "%s needs to be written to the fstab in order to be made persistent."
	case isMounted:
		return "%s is mounted, but its fstab entry must be updated."
	}
	return "The %s fstab entry must be updated."
}

// remount applies the options. Network and FUSE file systems take new ones only from a fresh mount.
func (m *mounter) remount(ctx context.Context, changed string) error {
	reason := "options (" + changed + ") changed"
	args := []any{m.point, m.Device, m.Mkmnt, m.Fstype, m.opts}
	if m.Fstype != "nfs" && m.Fstype != "cvfs" && !strings.HasPrefix(m.Fstype, "fuse") {
		m.result.Changes.Set("umount", "Forced remount because "+reason)
		return attempt(ctx, m.env, "mount.remount", args...)
	}
	m.result.Changes.Set("umount", "Forced unmount and mount because "+reason)
	if attempt(ctx, m.env, "mount.umount", m.point) != nil {
		m.result.Changes.Set("umount", "Forced a lazy unmount and mount because the previous unmount failed and because the "+reason)
		if err := attempt(ctx, m.env, "mount.umount", m.point, module.Kw("lazy", true)); err != nil {
			return module.Errorf("Unable to unmount %s: %v.", m.point, err)
		}
	}
	return attempt(ctx, m.env, "mount.mount", args...)
}
