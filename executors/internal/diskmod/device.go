package diskmod

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// run returns a program's output and whether it succeeded. A failure is logged and becomes the job's exit code.
func run(ctx context.Context, env *module.Env, argv ...string) (out string, ok bool, err error) {
	out, err = host.Tool(ctx, argv...)
	if failed, ran := errors.AsType[*host.ExitError](err); ran {
		env.Log.Error(failed.Error())
		env.SetRetcode(failed.Code)
		return "", false, nil
	}
	return out, err == nil, err
}

// operand keeps a path that starts with a dash from being read as an option.
func operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

type blkidArgs struct {
	Device string `salt:"device,default=None"`
	Token  string `salt:"token,default=None"`
}

// blkid returns the UUID, label and type of a block device, of those with a token such as TYPE=ext4, or of all.
func blkid(ctx context.Context, env *module.Env, a blkidArgs) (value.Value, error) {
	argv := []string{"blkid"}
	if a.Device != "" {
		argv = append(argv, operand(a.Device))
	} else if a.Token != "" {
		argv = append(argv, "-t", a.Token)
	}
	out, _, err := run(ctx, env, argv...)
	return systool.ParseBlkid(out), err
}

type deviceArgs struct {
	Device string `salt:"device"`
}

// fstype returns the type of the file system on a device, or "" if it has none.
func fstype(ctx context.Context, _ *module.Env, a deviceArgs) (value.Value, error) {
	out, _ := host.Tool(ctx, "lsblk", "--nodeps", "--noheadings", "-o", "fstype", operand(a.Device))
	if name := strings.TrimSpace(out); name != "" {
		return value.Str(name), nil
	}
	// Without udev, lsblk knows no types. For a device that is not mounted, df names the file system of /dev.
	if name, err := mountedType(ctx, a.Device); err == nil && name != "devtmpfs" && name != "tmpfs" {
		return value.Str(name), nil
	}
	return value.Str(""), nil
}

type pathArgs struct {
	Path string `salt:"path"`
}

// getFSTypeFromPath returns the type of the file system that holds a path.
func getFSTypeFromPath(ctx context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	name, err := mountedType(ctx, a.Path)
	return value.Str(name), err
}

func mountedType(ctx context.Context, path string) (string, error) {
	out, err := host.Tool(ctx, "df", "--output=fstype", operand(path))
	_, name, _ := strings.Cut(out, "\n")
	return strings.TrimSpace(name), err
}

type dumpArgs struct {
	deviceArgs
	Names []string `salt:"args,default=None"`
}

// dump returns what blockdev says about a device, or only the answers to some options such as getra. It returns False if that fails.
func dump(ctx context.Context, env *module.Env, a dumpArgs) (value.Value, error) {
	names := strings.Fields("getro getsz getss getpbsz getiomin getioopt getalignoff getmaxsect getsize getsize64 getra getfra")
	argv := []string{"blockdev"}
	for _, name := range names {
		argv = append(argv, "--"+name)
	}
	out, _, err := run(ctx, env, append(argv, operand(a.Device))...)
	answers := strings.Fields(out)
	if len(answers) != len(names) {
		return value.False, err
	}
	all := value.NewDict()
	for i, name := range names {
		all.Set(name, answers[i])
	}
	if len(a.Names) == 0 {
		return all, nil
	}
	some := value.NewDict()
	for _, name := range a.Names {
		if !all.Has(name) {
			return nil, module.Invalidf("%s is not one of %s", name, strings.Join(names, ", "))
		}
		some.Set(name, all.Get(name))
	}
	return some, nil
}

type tuneArgs struct {
	deviceArgs
	Settings *value.Dict `salt:"**kwargs"`
}

// tune sets a device's read-ahead, filesystem-read-ahead, read-only or read-write, and returns the new values.
func tune(ctx context.Context, env *module.Env, a tuneArgs) (value.Value, error) {
	argv := []string{"blockdev"}
	var queries, invalid []string
	for name, setting := range a.Settings.Fields() {
		switch text := value.String(setting); {
		case name == "read-ahead":
			argv, queries = append(argv, "--setra", text), append(queries, "getra")
		case name == "filesystem-read-ahead":
			argv, queries = append(argv, "--setfra", text), append(queries, "getfra")
		case name == "read-only" && text == "True":
			argv, queries = append(argv, "--setro"), append(queries, "getro")
		case name == "read-write" && text == "True":
			argv, queries = append(argv, "--setrw"), append(queries, "getro")
		case !strings.HasPrefix(name, "__"):
			invalid = append(invalid, fmt.Sprintf("%s=%s", name, text))
		}
	}
	if len(invalid) > 0 {
		return nil, module.Invalidf("Invalid keyword arguments: %s", strings.Join(invalid, ", "))
	}
	if _, err := host.Tool(ctx, append(argv, operand(a.Device))...); err != nil {
		return nil, err
	}
	return dump(ctx, env, dumpArgs{a.deviceArgs, queries})
}

// wipe erases the signatures of file systems and partition tables from a device, and reports whether that worked.
func wipe(ctx context.Context, env *module.Env, a deviceArgs) (value.Value, error) {
	_, ok, err := run(ctx, env, "wipefs", "-a", operand(a.Device))
	return value.Bool(ok), err
}

// resize2fs grows an ext file system to fill its device. It returns True, or None if that fails.
func resize2fs(ctx context.Context, env *module.Env, a deviceArgs) (value.Value, error) {
	if _, ok, err := run(ctx, env, "resize2fs", operand(a.Device)); !ok {
		return value.None, err
	}
	return value.True, nil
}

type formatArgs struct {
	deviceArgs
	Type           string `salt:"fs_type,default=ext4"`
	InodeSize      string `salt:"inode_size,default=None"`
	LazyITableInit string `salt:"lazy_itable_init,default=None"`
	FAT            int    `salt:"fat,default=None"`
	Force          bool   `salt:"force,default=False"`
}

// format makes a file system on a device, and reports whether that worked.
func format(ctx context.Context, env *module.Env, a formatArgs) (value.Value, error) {
	argv := []string{"mkfs", "-t", a.Type}
	add := func(wanted bool, options ...string) {
		if wanted {
			argv = append(argv, options...)
		}
	}
	switch {
	case strings.HasPrefix(a.Type, "ext"):
		add(a.InodeSize != "", "-i", a.InodeSize)
		add(a.LazyITableInit != "", "-E", "lazy_itable_init="+a.LazyITableInit)
		add(a.Force, "-F")
	case a.Type == "xfs":
		add(a.InodeSize != "", "-i", "size="+a.InodeSize)
		add(a.Force, "-f")
	case strings.HasSuffix(a.Type, "fat"):
		add(a.FAT != 0, "-F", strconv.Itoa(a.FAT))
	}
	_, ok, err := run(ctx, env, append(argv, operand(a.Device))...)
	if ok {
		_, ok, err = run(ctx, env, "sync", operand(a.Device))
	}
	return value.Bool(ok), err
}
