package winsetup

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows/registry"

	"pinch/internal/pypath"
	"pinch/internal/winreg"
)

// Keys under HKEY_LOCAL_MACHINE.
const (
	saltKey  = `SOFTWARE\Salt Project\Salt`
	pinchKey = `SOFTWARE\Pinch`
)

// previousCommand is the value under pinchKey that holds the command line of the service that Pinch took over.
const previousCommand = "previous_service_command"

func writeText(path, name, text string) error {
	return winreg.Key{Hive: "HKLM", Path: path}.Write(winreg.TextEntry(name, registry.EXPAND_SZ, text), false)
}

// editPath changes the machine's PATH, and leaves the variables in it unexpanded.
func editPath(edit func(entries []string) []string) error {
	key := winreg.Environment(true)
	before, err := key.Read("Path")
	if err != nil && !errors.Is(err, winreg.ErrNoValue) {
		return fmt.Errorf("reading PATH: %w", err)
	}
	after := strings.Join(edit(strings.Split(before.Text(), ";")), ";")
	if after == before.Text() {
		return nil
	}
	if err := writeText(key.Path, "Path", after); err != nil {
		return fmt.Errorf("writing PATH: %w", err)
	}
	winreg.Broadcast("Environment")
	return nil
}

func expandEntry(entry string) string {
	dir, _ := registry.ExpandString(strings.Trim(entry, `" `))
	return filepath.Clean(dir)
}

func withoutDir(entries []string, dir string) []string {
	return slices.DeleteFunc(entries, func(entry string) bool { return strings.EqualFold(expandEntry(entry), dir) })
}

// withDir puts a folder at the end, or before the first that has a salt-call of its own.
func withDir(entries []string, dir string) []string {
	entries = withoutDir(entries, dir)
	place := slices.IndexFunc(entries, func(entry string) bool {
		other := expandEntry(entry)
		return filepath.IsAbs(other) && (pypath.Exists(filepath.Join(other, "salt-call.exe")) || pypath.Exists(filepath.Join(other, "salt-call.bat")))
	})
	if place < 0 {
		if place = len(entries); place > 0 && entries[place-1] == "" {
			place--
		}
	}
	return slices.Insert(entries, place, dir)
}
