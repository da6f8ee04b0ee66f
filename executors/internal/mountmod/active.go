package mountmod

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// rowsOf splits a table of the kernel's at single spaces, since a field may be empty.
func rowsOf(file string) ([][]string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, module.Errorf("File not readable %s", file)
	}
	var rows [][]string
	for line := range strings.Lines(string(data)) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), " "))
	}
	return rows, nil
}

// otherNames gives mount's own name for each device, which for a loop device is its file.
func otherNames(ctx context.Context, env *module.Env) (*value.Dict, error) {
	out, err := systool.RunWith(ctx, env, module.Kw("output_loglevel", "trace"), "mount", "-l")
	names := value.NewDict()
	for line := range strings.Lines(out.Stdout) {
		if words := strings.Fields(line); len(words) > 2 {
			names.Set(words[2], words[0])
		}
	}
	return names, err
}

func showBlanks(text string) string { return strings.ReplaceAll(text, `\040`, `\ `) }

func optionList(text string) []string { return strings.Split(showBlanks(text), ",") }

type activeArgs struct {
	Extended bool `salt:"extended,default=False"`
}

// active returns what is mounted, by mount point. extended adds the superblock's options, the UUID, the label and more.
func active(ctx context.Context, env *module.Env, a activeArgs) (value.Value, error) {
	if a.Extended {
		return extendedMounts(ctx, env)
	}
	return plainMounts(ctx, env)
}

func plainMounts(ctx context.Context, env *module.Env) (*value.Dict, error) {
	others, err := otherNames(ctx, env)
	if err != nil {
		return nil, err
	}
	rows, err := rowsOf("/proc/self/mounts")
	mounts := value.NewDict()
	for _, row := range rows {
		if len(row) > 3 {
			mounts.Set(row[1], value.DictOf("device", row[0], "alt_device", value.OrNone(others.Get(row[1])),
				"fstype", row[2], "opts", optionList(row[3])))
		}
	}
	return mounts, err
}

type blkidKey struct{}

// blockDevices returns the tags of each device, or nothing on a host without blkid.
func blockDevices(ctx context.Context, env *module.Env) *value.Dict {
	devices, _ := module.Remember(env.Memo, blkidKey{}, func() (*value.Dict, error) {
		return systool.Blkid(ctx, env)
	})
	return devices
}

func extendedMounts(ctx context.Context, env *module.Env) (*value.Dict, error) {
	others, err := otherNames(ctx, env)
	if err != nil {
		return nil, err
	}
	rows, err := rowsOf("/proc/self/mountinfo")
	devices, mounts := blockDevices(ctx, env), value.NewDict()
	for _, row := range rows {
		dash := slices.Index(row, "-") // it follows any number of optional fields
		if dash < 6 || len(row) < dash+4 {
			continue
		}
		major, minor, _ := strings.Cut(row[2], ":")
		tags := devices.GetDict(row[dash+2])
		var uuid value.Value = value.None
		if tags.GetBool("UUID") {
			uuid = value.Str(strings.ToLower(tags.GetStr("UUID")))
		}
		mounts.Set(row[4], value.DictOf("mountid", row[0], "parentid", row[1], "major", major, "minor", minor,
			"root", row[3], "opts", optionList(row[5]), "fstype", row[dash+1], "device", showBlanks(row[dash+2]),
			"alt_device", value.OrNone(others.Get(row[4])), "superopts", optionList(row[dash+3]),
			"device_uuid", uuid, "device_label", value.OrNone(tags.Get("LABEL"))))
	}
	return mounts, err
}

// mountAt returns nil if nothing is mounted at the path.
func mountAt(ctx context.Context, env *module.Env, name string) (*value.Dict, error) {
	mounts, err := plainMounts(ctx, env)
	return mounts.GetDict(systool.EscapeBlanks(name)), err
}

type nameArgs struct {
	Name string `salt:"name"`
}

// isMounted reports whether a path is a mount point.
func isMounted(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	current, err := mountAt(ctx, env, a.Name)
	return value.Bool(current != nil), err
}

type pathArgs struct {
	Path string `salt:"path"`
}

func (a pathArgs) holder(ctx context.Context, env *module.Env) (point string, current *value.Dict, err error) {
	mounts, err := plainMounts(ctx, env)
	point = pypath.Real(pypath.Abs(a.Path))
	for point != path.Dir(point) && !mounts.Has(systool.EscapeBlanks(point)) {
		point = path.Dir(point)
	}
	return point, mounts.GetDict(systool.EscapeBlanks(point)), err
}

// getMountFromPath returns the mount point under which a path lies.
func getMountFromPath(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	point, _, err := a.holder(ctx, env)
	return value.Str(point), err
}

// getDeviceFromPath returns the device on which a path lies.
func getDeviceFromPath(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	_, current, err := a.holder(ctx, env)
	return value.OrNone(current.Get("device")), err
}
