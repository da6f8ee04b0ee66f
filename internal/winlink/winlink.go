//go:build windows

// Package winlink reads and writes shortcuts: the shell's .lnk files, and .url files.
package winlink

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"pinch/internal/host"
)

// Shortcut is where a shortcut leads. A .url file has only a Target.
type Shortcut struct {
	Target, Arguments, WorkingDir, Description, Icon string
	IconIndex                                        int32
}

// IsURL tells the kind of a shortcut by its name.
func IsURL(path string) bool { return strings.EqualFold(filepath.Ext(path), ".url") }

func urlLine() *regexp.Regexp { return regexp.MustCompile(`(?im)^URL=([^\r\n]*)`) }

// Read gives the zero value for a file that is missing or is no shortcut.
func Read(path string) (s Shortcut, err error) {
	if IsURL(path) {
		text, _ := os.ReadFile(path)
		if found := urlLine().FindSubmatch(text); found != nil {
			s.Target = string(found[1])
		}
		return s, nil
	}
	err = withShellLink(func(link, file *object) error {
		if file.set(load, path, 0) == nil {
			s.Target, s.Arguments = link.get(getPath, nil), link.get(getArguments, nil)
			s.WorkingDir, s.Description = link.get(getWorkingDirectory, nil), link.get(getDescription, nil)
			s.Icon = link.get(getIconLocation, &s.IconIndex)
		}
		return nil
	})
	return s, err
}

// Content returns the file at path as it would be with these settings. What else it holds, such as a hot key, stays.
func (s Shortcut) Content(path string) ([]byte, error) {
	if IsURL(path) {
		return s.urlContent(path)
	}
	temp := host.TempPath(filepath.Dir(path)) // the shell also stores the way from there to the target
	defer os.Remove(temp)
	err := withShellLink(func(link, file *object) error {
		_ = file.set(load, path, 0) // there may be nothing to keep
		err := cmp.Or(link.set(setPath, s.Target, 0), link.set(setArguments, s.Arguments, 0), link.set(setWorkingDirectory, s.WorkingDir, 0),
			link.set(setDescription, s.Description, 0), link.set(setIconLocation, s.Icon, int(s.IconIndex)))
		if err != nil {
			return err
		}
		return file.set(save, temp, 0)
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(temp)
}

func (s Shortcut) urlContent(path string) ([]byte, error) {
	switch {
	case s != Shortcut{Target: s.Target}:
		return nil, errors.New("a .url file takes only a target")
	case strings.ContainsFunc(s.Target, func(c rune) bool { return c < ' ' || c > '~' }):
		return nil, errors.New("the target of a .url file must be printable ASCII")
	}
	line := []byte("URL=" + s.Target)
	if text, _ := os.ReadFile(path); urlLine().Match(text) {
		return urlLine().ReplaceAllLiteral(text, line), nil
	}
	return []byte("[InternetShortcut]\r\n" + string(line) + "\r\n"), nil
}
