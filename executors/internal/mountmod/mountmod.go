// Package mountmod is Salt's mount execution module for Linux.
package mountmod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("active", active),
		module.Def("delete_mount_cache", deleteMountCache),
		module.Def("fstab", fstab),
		module.Def("get_device_from_path", getDeviceFromPath),
		module.Def("get_mount_from_path", getMountFromPath),
		module.Def("is_fuse_exec", isFuseExec),
		module.Def("is_mounted", isMounted),
		module.Def("mount", mount),
		module.Def("read_mount_cache", readMountCache),
		module.Def("remount", remount),
		module.Def("rm_fstab", rmFstab),
		module.Def("set_fstab", setFstab),
		module.Def("swapoff", swapoff),
		module.Def("swapon", swapon),
		module.Def("swaps", swaps),
		module.Def("umount", umount),
		module.Def("write_mount_cache", writeMountCache),
	}
}

// runAs returns True, or the tool's complaint. The command is not logged, since options may hold a password.
func runAs(ctx context.Context, env *module.Env, user, password string, argv ...string) (value.Value, error) {
	options := module.Kw("output_loglevel", "quiet")
	if password != "" {
		options.Dict.Set("env", value.DictOf("PASSWD", password))
	}
	if user != "" {
		options.Dict.Set("runas", user)
	}
	out, err := systool.RunWith(ctx, env, options, argv...)
	if out.Code != 0 {
		return value.Str(out.Stderr), err
	}
	return value.Bool(true), err
}

type mountOptions struct {
	Mkmnt  bool        `salt:"mkmnt,default=False"`
	Fstype string      `salt:"fstype,default=''"`
	Opts   value.Value `salt:"opts,default=defaults"`
	User   string      `salt:"user,default=None"`
}

func (o mountOptions) mount(ctx context.Context, env *module.Env, name, device string, opts []string) (value.Value, error) {
	if o.Mkmnt && !pypath.Exists(name) {
		owner := module.Kw()
		if o.User != "" {
			owner = module.Kw("user", o.User)
		}
		if _, err := env.Call(ctx, "file.mkdir", name, owner); err != nil {
			return nil, err
		}
	}
	if device == "" {
		return runAs(ctx, env, o.User, "", "mount", "--", name)
	}
	var password string
	if hasCIFSHelper(o.Fstype, device) {
		opts, password = takePassword(opts)
	}
	argv := []string{"mount"}
	if len(opts) > 0 {
		argv = append(argv, "-o", strings.Join(opts, ","))
	}
	if o.Fstype != "" {
		argv = append(argv, "-t", o.Fstype)
	}
	return runAs(ctx, env, o.User, password, append(argv, "--", device, name)...)
}

type mountArgs struct {
	Name   string      `salt:"name"`
	Device value.Value `salt:"device,default=False"`
	mountOptions
	Util module.Unsupported `salt:"util,default=mount"`
}

// mount mounts a device, or without one what fstab lists for the mount point. It returns True, or mount's complaint.
func mount(ctx context.Context, env *module.Env, a mountArgs) (value.Value, error) {
	device := ""
	if value.Truth(a.Device) {
		device = value.String(a.Device)
	}
	return a.mount(ctx, env, a.Name, device, systool.MountOptions(a.Opts))
}

type remountArgs struct {
	Name   string `salt:"name"`
	Device string `salt:"device"`
	mountOptions
}

// remount applies options to what is mounted, or else mounts it. It returns True, or mount's complaint.
func remount(ctx context.Context, env *module.Env, a remountArgs) (value.Value, error) {
	current, err := mountAt(ctx, env, a.Name)
	if err != nil {
		return nil, err
	}
	opts := systool.MountOptions(a.Opts)
	if current != nil && !slices.Contains(opts, "remount") {
		opts = append(opts, "remount")
	}
	return a.mount(ctx, env, a.Name, a.Device, opts)
}

type umountArgs struct {
	Name   string             `salt:"name"`
	Device string             `salt:"device,default=None"`
	User   string             `salt:"user,default=None"`
	Util   module.Unsupported `salt:"util,default=mount"`
	Lazy   bool               `salt:"lazy,default=False"`
}

// umount unmounts a mount point. It returns True, or the reason why it could not.
func umount(ctx context.Context, env *module.Env, a umountArgs) (value.Value, error) {
	current, err := mountAt(ctx, env, a.Name)
	if current == nil {
		return value.Str(a.Name + " does not have anything mounted"), err
	}
	argv := []string{"umount"}
	if a.Lazy {
		argv = append(argv, "-l")
	}
	// A device such as tmpfs is mounted in many places, and umount would pick the latest.
	target := a.Name
	if a.Device != "" && a.Device != current.GetStr("device") {
		target = a.Device
	}
	return runAs(ctx, env, a.User, "", append(argv, "--", target)...)
}

type fuseArgs struct {
	Cmd string `salt:"cmd"`
}

// isFuseExec reports whether a program is linked with libfuse.
func isFuseExec(ctx context.Context, env *module.Env, a fuseArgs) (value.Value, error) {
	program := host.Which(a.Cmd)
	if program == "" {
		return value.Bool(false), nil
	}
	if host.Which("ldd") == "" {
		return nil, module.CommandNotFoundf("ldd")
	}
	out, err := systool.Run(ctx, env, "ldd", program)
	return value.Bool(strings.Contains(out.Stdout, "libfuse")), err
}
