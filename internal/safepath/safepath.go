// Package safepath turns names that come from elsewhere, such as a master, into paths that stay inside a folder.
package safepath

import (
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// IsBelow reports whether a name, joined to a folder, gives something inside it. On Windows that also rules out
// drives, streams and devices.
func IsBelow(name string) bool {
	clean := filepath.Clean(name)
	if !filepath.IsLocal(name) || clean == "." || strings.ContainsRune(name, 0) {
		return false
	}
	// Windows drops the dots and spaces at the end of a name, so ".. " is no ordinary one.
	vanishes := func(part string) bool { return strings.Trim(part, ". ") == "" }
	return runtime.GOOS != "windows" || !slices.ContainsFunc(strings.Split(clean, `\`), vanishes)
}

// Name returns a file name of its own for any text but "". Letters, digits and "-_." mostly stay as they are.
func Name(text string) string {
	name := url.QueryEscape(text)
	if name == "" || IsBelow(name) {
		return name
	}
	return fmt.Sprintf("%%%02X%s", name[0], name[1:])
}

// Under returns the place of a local path in a copy of the file system at dir, whatever ".." the path holds.
func Under(dir, path string) string {
	var parts []string
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		switch {
		case part == "..":
			parts = parts[:max(len(parts)-1, 0)]
		case IsBelow(part):
			parts = append(parts, part)
		case part != "" && part != ".":
			parts = append(parts, Name(part))
		}
	}
	return filepath.Join(dir, filepath.Join(parts...))
}
