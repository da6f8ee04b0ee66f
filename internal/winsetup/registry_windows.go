package winsetup

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows/registry"

	"pinch/internal/winreg"
)

// Keys under HKEY_LOCAL_MACHINE.
const (
	saltKey        = `SOFTWARE\Salt Project\Salt`
	pinchKey       = `SOFTWARE\Pinch`
	environmentKey = `SYSTEM\CurrentControlSet\Control\Session Manager\Environment`
)

// previousCommand is the value under pinchKey that holds the command line of the service that Pinch took over.
const previousCommand = "previous_service_command"

func writeText(path, name, text string) error {
	key, _, err := registry.CreateKey(registry.LOCAL_MACHINE, path, registry.SET_VALUE)
	if err == nil {
		defer key.Close()
		err = key.SetExpandStringValue(name, text)
	}
	if err != nil {
		return fmt.Errorf(`writing %s in HKLM\%s: %w`, name, path, err)
	}
	return nil
}

// editPath changes the machine's PATH, and leaves the variables in it unexpanded.
func editPath(edit func(entries []string) []string) error {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, environmentKey, registry.QUERY_VALUE)
	if err != nil {
		return fmt.Errorf("reading PATH: %w", err)
	}
	defer key.Close()
	before, _, err := key.GetStringValue("Path")
	if err != nil && !errors.Is(err, registry.ErrNotExist) {
		return fmt.Errorf("reading PATH: %w", err)
	}
	after := strings.Join(edit(strings.Split(before, ";")), ";")
	if after == before {
		return nil
	}
	if err := writeText(environmentKey, "Path", after); err != nil {
		return err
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
		return filepath.IsAbs(other) && (exists(filepath.Join(other, "salt-call.exe")) || exists(filepath.Join(other, "salt-call.bat")))
	})
	if place < 0 {
		if place = len(entries); place > 0 && entries[place-1] == "" {
			place--
		}
	}
	return slices.Insert(entries, place, dir)
}
