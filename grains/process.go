package grains

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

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
	grains.Update(account(ctx))
	return grains, nil
}

func locale(context.Context, *system) (*value.Dict, error) {
	language, encoding, zone := localeSettings()
	return value.DictOf("locale_info", value.DictOf(
		"defaultlanguage", language, "defaultencoding", encoding, "detectedencoding", "utf-8", "timezone", zone,
	)), nil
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
