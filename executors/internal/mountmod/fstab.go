package mountmod

import (
	"context"
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type configArgs struct {
	Config string `salt:"config,default=/etc/fstab"`
}

// fstab returns the entries of an fstab by mount point. One that repeats gets underscores added.
func fstab(_ context.Context, _ *module.Env, a configArgs) (value.Value, error) {
	entries := value.NewDict()
	if !pypath.IsFile(a.Config) {
		return entries, nil
	}
	data, err := os.ReadFile(a.Config)
	for line := range strings.Lines(string(data)) {
		e, ok := parseEntry(line)
		if !ok {
			continue
		}
		name := e[nameColumn]
		for entries.Has(name) {
			name += "_"
		}
		entries.Set(name, value.DictOf("device", e[deviceColumn], "fstype", e[typeColumn],
			"opts", strings.Split(e[optionsColumn], ","), "dump", e[dumpColumn], "pass", e[passColumn]))
	}
	return entries, err
}

func (a configArgs) edit(change func(text string) string) error {
	file, err := textedit.Open(a.Config, "")
	if err != nil {
		return module.Errorf("Couldn't read from %s: %s", a.Config, module.OSErrorText(err))
	}
	if text := change(file.Text); text != file.Text {
		if err := file.Save(text); err != nil {
			return module.Errorf("Couldn't write to %s: %s", a.Config, module.OSErrorText(err))
		}
	}
	return nil
}

type rmFstabArgs struct {
	Name   string `salt:"name"`
	Device string `salt:"device"`
	configArgs
}

// rmFstab removes the entries for a mount point and device, or for any device if that is None.
func rmFstab(_ context.Context, _ *module.Env, a rmFstabArgs) (value.Value, error) {
	unwanted := entry{deviceColumn: systool.EscapeBlanks(a.Device), nameColumn: systool.EscapeBlanks(a.Name)}
	key := []column{nameColumn}
	if a.Device != "" {
		key = append(key, deviceColumn)
	}
	return value.Bool(true), a.edit(func(text string) string { return unwanted.takeFrom(text, key) })
}

type setFstabArgs struct {
	Name    string      `salt:"name"`
	Device  string      `salt:"device"`
	Fstype  string      `salt:"fstype"`
	Opts    value.Value `salt:"opts,default=defaults"`
	Dump    string      `salt:"dump,default=0"`
	PassNum string      `salt:"pass_num,default=0"`
	configArgs
	Test      bool           `salt:"test,default=False"`
	MatchOn   value.Value    `salt:"match_on,default=auto"`
	NotChange bool           `salt:"not_change,default=False"`
	_         module.Ignored `salt:"**kwargs"`
}

// key returns the columns by which an older form of the entry is known.
func (a setFstabArgs) key() ([]column, error) {
	if a.MatchOn == value.Str("auto") {
		switch a.Fstype {
		case "none", "tmpfs", "sysfs", "proc", "fusectl", "debugfs", "securityfs", "devtmpfs", "cgroup",
			"nfs", "nfs4", "glusterfs", "btrfs", "ceph": // their devices may be mounted many times
			return []column{nameColumn}, nil
		}
		return []column{deviceColumn}, nil
	}
	var key []column
	for _, name := range value.Strings(a.MatchOn) {
		c, ok := columnNamed(name)
		if !ok {
			return nil, module.Errorf("Unrecognized keys in match_on: %q", name)
		}
		key = append(key, c)
	}
	if len(key) == 0 {
		return nil, module.Errorf("match_on must be a string or list of strings")
	}
	return key, nil
}

// setFstab makes sure that an fstab has an entry, and returns "present", "new" or "change".
// match_on names the fields by which an existing entry is taken to be the same one.
func setFstab(_ context.Context, _ *module.Env, a setFstabArgs) (value.Value, error) {
	key, err := a.key()
	if err != nil {
		return nil, err
	}
	if !pypath.IsFile(a.Config) {
		return nil, module.Errorf("Bad config file %q", a.Config)
	}
	wanted := entry{a.Device, a.Name, a.Fstype, strings.Join(systool.MountOptions(a.Opts), ","), a.Dump, a.PassNum}
	if wanted[optionsColumn] == "" {
		wanted[optionsColumn] = "defaults"
	}
	for c, field := range wanted {
		wanted[c] = systool.EscapeBlanks(field)
	}
	if !wanted.matches(wanted.String()) {
		return nil, module.Invalidf("The fstab entry for %s has a field that is empty or cannot be written", a.Name)
	}
	var outcome string
	err = a.edit(func(text string) (result string) {
		if result, outcome = wanted.putIn(text, key, a.NotChange); a.Test {
			return text
		}
		return result
	})
	return value.Str(outcome), err
}
