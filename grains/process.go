package grains

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/value"
)

func process(ctx context.Context, _ *system) (*value.Dict, error) {
	cwd, _ := os.Getwd()
	path := strings.TrimSpace(os.Getenv("PATH"))
	grains := value.DictOf(
		"cwd", cwd,
		"path", path,
		"systempath", strings.Split(path, string(os.PathListSeparator)),
		"pid", os.Getpid(),
	)
	if runtime.GOOS == "windows" {
		grains.Update(value.DictOf(
			"shell", cmp.Or(os.Getenv("COMSPEC"), `C:\Windows\system32\cmd.exe`),
			"username", os.Getenv("USERNAME"),
			"groupname", "",
		))
		return grains, nil
	}
	var accounts host.Accounts
	username, groupname := strconv.Itoa(os.Getuid()), ""
	if user, ok := accounts.UserByID(ctx, os.Getuid()); ok {
		username = user.Name
		groupname, _ = accounts.GroupName(ctx, user.GID)
	}
	grains.Update(value.DictOf(
		"shell", cmp.Or(os.Getenv("SHELL"), "/bin/sh"),
		"username", username, "groupname", groupname,
		"uid", os.Getuid(), "gid", os.Getgid(),
	))
	return grains, nil
}

func locale(context.Context, *system) (*value.Dict, error) {
	language, encoding := pythonLocale(os.Getenv("LC_ALL"), cmp.Or(os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	zone, _ := time.Now().Zone()
	return value.DictOf("locale_info", value.DictOf(
		"defaultlanguage", language, "defaultencoding", encoding, "detectedencoding", "utf-8", "timezone", zone,
	)), nil
}

// pythonLocale reads the C locale as Python does: as American English in UTF-8, unless LC_ALL insists on it.
func pythonLocale(forced, preferred string) (language, encoding value.Value) {
	if forced == "C" || forced == "POSIX" {
		return value.None, value.None
	}
	name, _, _ := strings.Cut(cmp.Or(forced, preferred, "C"), "@")
	name, charset, _ := strings.Cut(name, ".")
	if name == "C" || name == "POSIX" {
		name, charset = "en_US", "UTF-8"
	}
	if strings.EqualFold(strings.ReplaceAll(charset, "-", ""), "utf8") {
		charset = "UTF-8"
	}
	return value.Str(name), value.Str(cmp.Or(charset, "ISO8859-1"))
}

// assumedPythonMinor stands in where the host has no Python, so that formulas still take their modern branch.
const assumedPythonMinor = 10

// python describes the host's python3, since formulas choose packages by these grains. The version comes from
// the program's name: running it would take longer than all other grains together.
func python(_ context.Context, s *system) (*value.Dict, error) {
	executable := s.which("python3")
	target, _ := filepath.EvalSymlinks(executable)
	_, digits, _ := strings.Cut(filepath.Base(target), "3.")
	minor, err := strconv.Atoi(digits)
	if err != nil {
		minor = assumedPythonMinor
	}
	self, _ := os.Executable()
	return value.DictOf(
		"pythonexecutable", executable,
		"pythonpath", value.NewList(),
		"pythonversion", value.ListOf(3, minor, 0, "final", 0),
		"saltpath", filepath.Dir(self),
	), nil
}
