package glob

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Expand is Python's glob.glob, sorted. A wildcard skips names that start with a dot, a pattern that ends in
// a slash finds only folders, and folders that cannot be read are passed over. Paths are not cleaned.
func Expand(pattern string) []string {
	paths := expand(pattern)
	slices.Sort(paths)
	return paths
}

func expand(pattern string) []string {
	dir, base := filepath.Split(pattern)
	if !HasMagic(dir[len(filepath.VolumeName(dir)):]) {
		return entriesMatching(dir, base)
	}
	var paths []string
	for _, parent := range expand(strings.TrimRightFunc(dir, isSeparator)) {
		paths = append(paths, entriesMatching(parent+string(filepath.Separator), base)...)
	}
	return paths
}

func isSeparator(r rune) bool { return r == '/' || r == filepath.Separator }

// entriesMatching takes a dir that is empty or ends in a separator.
func entriesMatching(dir, pattern string) []string {
	if !HasMagic(pattern) {
		if info, err := os.Lstat(dir + pattern); err != nil || (pattern == "" && !info.IsDir()) {
			return nil
		}
		return []string{dir + pattern}
	}
	entries, _ := os.ReadDir(dir + ".")
	var paths []string
	for _, entry := range entries {
		hidden := entry.Name()[0] == '.' && pattern[0] != '.'
		if !hidden && Match(pattern, entry.Name()) {
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}
