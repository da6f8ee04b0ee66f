package grains

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/host"
	"pinch/internal/value"
)

func platformCollectors() []collector {
	return []collector{
		{"gateway", gateways},
		{"dns", resolver},
		{"kernel", kernel},
		{"os", distribution},
		{"init", initSystem},
		{"systemd", systemd},
		{"selinux", selinux},
		{"cpu", cpu},
		{"memory", memory},
		{"gpu", gpus},
		{"firmware", firmware},
		{"virtual", virtual},
		{"disk", disks},
		{"lvm", volumeGroups},
	}
}

func kernel(_ context.Context, s *system) (*value.Dict, error) {
	var name unix.Utsname
	if err := unix.Uname(&name); err != nil {
		return nil, err
	}
	grains := value.DictOf(
		"kernel", unix.ByteSliceToString(name.Sysname[:]),
		"nodename", unix.ByteSliceToString(name.Nodename[:]),
		"kernelrelease", unix.ByteSliceToString(name.Release[:]),
		"kernelversion", unix.ByteSliceToString(name.Version[:]),
		"cpuarch", machine(),
	)
	if cmdline, ok := s.lookup("/proc/cmdline"); ok {
		grains.Set("kernelparams", kernelParams(cmdline))
	}
	for _, path := range []string{"/etc/machine-id", "/var/lib/dbus/machine-id"} {
		if id, ok := s.lookup(path); ok {
			grains.Set("machine_id", id)
			break
		}
	}
	return grains, nil
}

func machine() string {
	var name unix.Utsname
	if err := unix.Uname(&name); err != nil {
		return "unknown"
	}
	return unix.ByteSliceToString(name.Machine[:])
}

func kernelParams(cmdline string) *value.List {
	words, err := host.SplitWords(cmdline)
	if err != nil {
		words = strings.Fields(cmdline)
	}
	params := value.NewList()
	for _, word := range words {
		// Salt gives no value to a parameter with a second =, such as root=UUID=1.
		var setting value.Value = value.None
		parts := strings.Split(word, "=")
		if len(parts) == 2 {
			setting = value.Str(strings.Trim(parts[1], `"`))
		}
		params.Append(value.Tuple{value.Str(parts[0]), setting})
	}
	return params
}

func initSystem(_ context.Context, s *system) (*value.Dict, error) {
	return value.DictOf("init", s.initName(), "transactional", s.has("transactional-update")), nil
}

func (s *system) initName() string {
	if s.exists("/run/systemd/system") {
		return "systemd"
	}
	words := strings.Fields(strings.ReplaceAll(s.read("/proc/1/cmdline"), "\x00", " "))
	if len(words) == 0 {
		return "unknown"
	}
	program := s.root + words[0]
	if !filepath.IsAbs(words[0]) {
		program = s.which(words[0])
	}
	if strings.HasSuffix(program, "bin/init") {
		return initByContent(program)
	}
	for _, name := range []string{"supervisord", "dumb-init", "tini"} {
		if path := s.which(name); path != "" && slices.Contains(words, path[len(s.root):]) {
			return name
		}
	}
	if slices.Equal(words, []string{"runit"}) || slices.Contains(words, "/sbin/my_init") {
		return "runit"
	}
	return "unknown"
}

func initByContent(program string) string {
	content, _ := os.ReadFile(program)
	content = bytes.ToLower(content)
	for _, name := range []string{"upstart", "sysvinit", "systemd"} {
		if bytes.Contains(content, []byte(name)) {
			return name
		}
	}
	return "unknown"
}

func systemd(ctx context.Context, s *system) (*value.Dict, error) {
	if !s.has("systemctl") || !s.has("localectl") {
		return nil, nil
	}
	info := value.DictOf("version", "UNDEFINED", "features", "")
	output, ok := s.run(ctx, "systemctl", "--version")
	lines := strings.Split(output+"\n", "\n")
	if title := strings.Fields(lines[0]); ok && len(title) > 1 && title[0] == "systemd" {
		info = value.DictOf("version", title[1], "features", lines[1])
	}
	return value.DictOf("systemd", info), nil
}

func selinux(_ context.Context, s *system) (*value.Dict, error) {
	if !s.has("selinuxenabled") {
		return nil, nil
	}
	enforce, mounted := s.lookup("/sys/fs/selinux/enforce")
	enabled := mounted && s.exists("/etc/selinux/config")
	mode := "Disabled"
	if enabled && enforce == "1" {
		mode = "Enforcing"
	} else if enabled {
		mode = "Permissive"
	}
	return value.DictOf("selinux", value.DictOf("enabled", enabled, "enforced", mode)), nil
}
