// Package pypath has Python's os.path and os.walk. Unlike package filepath it cleans no path unless asked to,
// since Salt's results quote paths as they were given.
package pypath

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const separator = string(os.PathSeparator)

// Split is os.path.split.
func Split(path string) (dir, base string) {
	dir, base = filepath.Split(path)
	if trimmed := strings.TrimRightFunc(dir, isSeparator); len(trimmed) > len(filepath.VolumeName(dir)) {
		dir = trimmed
	}
	return dir, base
}

func isSeparator(c rune) bool { return c == '/' || c == os.PathSeparator }

// Dir is os.path.dirname.
func Dir(path string) string {
	dir, _ := Split(path)
	return dir
}

// Base is os.path.basename.
func Base(path string) string {
	_, base := filepath.Split(path)
	return base
}

// Join is os.path.join: an absolute part drops those before it.
func Join(path string, parts ...string) string {
	for _, part := range parts {
		switch {
		case path == "" || filepath.IsAbs(part):
			path = part
		case part != "" && os.IsPathSeparator(part[0]): // on Windows, the root of the same drive
			path = filepath.VolumeName(path) + part
		case os.IsPathSeparator(path[len(path)-1]):
			path += part
		default:
			path += separator + part
		}
	}
	return path
}

// Norm is os.path.normpath, which keeps exactly two leading slashes.
func Norm(path string) string {
	clean := filepath.Clean(path)
	if separator == "/" && strings.HasPrefix(path, "//") && !strings.HasPrefix(path, "///") {
		return "/" + clean
	}
	return clean
}

// NormCase is os.path.normcase: on Windows neither case nor the kind of slash tells paths apart.
func NormCase(path string) string {
	if separator == "/" {
		return path
	}
	return strings.ToLower(filepath.FromSlash(path))
}

// Abs is os.path.abspath.
func Abs(path string) string { return Norm(anchored(path)) }

func anchored(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if separator != "/" { // \a and C:a are relative to other folders than the current one
		if full, err := filepath.Abs(path); err == nil {
			return full
		}
	}
	cwd, _ := os.Getwd()
	return Join(cwd, path)
}

// IsRoot reports whether a path leads to "/", or on Windows to the top of a drive or share.
func IsRoot(path string) bool {
	resolved := Real(path)
	return resolved == filepath.Dir(resolved) || strings.Trim(resolved[len(filepath.VolumeName(resolved)):], separator) == ""
}

// Real is os.path.realpath: it follows every link that it can, and the result need not exist.
func Real(path string) string {
	const maxLinks = 40 // as in Linux
	done, rest, links := "", anchored(path), 0
	for rest != "" {
		if filepath.IsAbs(rest) {
			volume := filepath.VolumeName(rest)
			done, rest = volume+separator, rest[len(volume):]
		}
		var name string
		name, rest, _ = strings.Cut(strings.TrimLeft(filepath.FromSlash(rest), separator), separator)
		rest = strings.TrimLeft(rest, separator)
		next := filepath.Join(done, name)
		if target, err := os.Readlink(next); err == nil && links < maxLinks {
			rest, links = Join(target, rest), links+1
		} else {
			done = next
		}
	}
	return done
}

// ExpandVars is os.path.expandvars: $name, ${name} and on Windows %name% stay as they are unless the variable is set.
func ExpandVars(path string) string {
	if parts := strings.SplitN(path, "%", 3); separator != "/" && len(parts) == 3 {
		text, set := os.LookupEnv(parts[1])
		if !set {
			text = "%" + parts[1] + "%"
		}
		return ExpandVars(parts[0]) + text + ExpandVars(parts[2])
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(path, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		length := len(after) - len(strings.TrimLeftFunc(after, isNameChar))
		name := after[:length]
		if end := strings.IndexByte(after, '}'); strings.HasPrefix(after, "{") && end > 0 {
			name, length = after[1:end], end+1
		}
		text, set := os.LookupEnv(name)
		if !set {
			text = "$" + after[:length]
		}
		out.WriteString(text)
		path = after[length:]
	}
}

func isNameChar(c rune) bool {
	return c == '_' || ('0' <= c && c <= '9') || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
}

// Exists reports whether path leads somewhere. A broken link does not.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Lexists is Exists for which a broken link counts.
func Lexists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsFile reports whether path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsLink reports whether path is a symbolic link.
func IsLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// Within reports whether path is dir or lies under it, going by their names alone.
func Within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
