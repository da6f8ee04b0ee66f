package filestate

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/pyre"
	"pinch/internal/source"
	"pinch/internal/value"
)

type tidiedArgs struct {
	Name           module.Path    `salt:"name"`
	Age            float64        `salt:"age,default=0"`
	Matches        value.Value    `salt:"matches,default=None"`
	RemoveDirs     bool           `salt:"rmdirs,default=False"`
	Size           string         `salt:"size,default=0"`
	Exclude        []string       `salt:"exclude,default=None"`
	FullPathMatch  bool           `salt:"full_path_match,default=False"`
	FollowLinks    bool           `salt:"followlinks,default=False"`
	TimeComparison string         `salt:"time_comparison,default=atime"`
	Operator       string         `salt:"age_size_logical_operator,default=OR"`
	Only           string         `salt:"age_size_only,default=None"`
	RemoveLinks    bool           `salt:"rmlinks,default=True"`
	_              module.Ignored `salt:"**kwargs"`
}

// tidied removes the files under a folder that match and that have reached an age in days or a size.
// Since every file has reached size 0, an age alone needs "age_size_only: age".
func tidied(_ context.Context, env *module.Env, a tidiedArgs) (module.Result, error) {
	if err := needAbsolute(a.Name, "tidied"); err != nil {
		return refused(err)
	}
	if !pypath.IsDir(string(a.Name)) {
		return failedf("%s does not exist or is not a directory.", a.Name)
	}
	doomed, err := a.doomed()
	switch {
	case err != nil:
		return refused(err)
	case len(doomed) == 0:
		return unchangedf("Nothing to remove from directory %s", a.Name)
	}
	if err := needTrustedRoot(string(a.Name)); err != nil {
		return refused(err)
	}
	if env.Test {
		return pendingf(value.DictOf("removed", doomed), "%s is set for tidy", a.Name)
	}
	var tree *fileops.Tree
	if !a.FollowLinks {
		if tree, err = fileops.OpenTree(string(a.Name)); err != nil {
			return refused(err)
		}
		defer tree.Close()
	}
	for i, path := range doomed {
		if _, err := tree.Remove(path); err != nil {
			return module.Failed(err.Error()).WithChanges(value.DictOf("removed", doomed[:i])), nil
		}
	}
	return changedf(value.DictOf("removed", doomed), "Removed %d files or directories from directory %s", len(doomed), a.Name)
}

func (a tidiedArgs) doomed() (paths []string, err error) {
	if value.IsNone(a.Matches) {
		a.Matches = value.Str(".*")
	}
	included, badMatch := matchersOf(value.Strings(a.Matches))
	excluded, badExclude := matchersOf(a.Exclude)
	size, badSize := bytesOf(a.Size)
	if err := cmp.Or(badMatch, badExclude, badSize); err != nil {
		return nil, err
	}
	kept := pathSet{}
	for level := range pypath.WalkUp(string(a.Name), a.FollowLinks) {
		for _, path := range slices.Concat(level.Files, level.Dirs) {
			name := path
			if !a.FullPathMatch {
				name = pypath.Base(path)
			}
			chosen, errChosen := included.Match(name)
			spared, errSpared := excluded.Match(name)
			if err := cmp.Or(errChosen, errSpared); err != nil {
				return nil, err
			}
			if spared {
				kept.add(path)
			}
			if info, err := os.Lstat(path); chosen && !kept.has(path) && err == nil && a.isDue(info, size) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// matchersOf compiles regular expressions that must match at the start.
func matchersOf(expressions []string) (patterns source.Patterns, err error) {
	for _, expression := range expressions {
		re, err := pyre.Compile(expression, 0)
		if err != nil {
			return nil, module.Errorf("Invalid pattern '%s': %w", expression, err)
		}
		patterns = append(patterns, func(name string) (bool, error) {
			m, err := re.Match(name)
			return m != nil, err
		})
	}
	return patterns, nil
}

func (a tidiedArgs) isDue(info fs.FileInfo, limit float64) bool {
	if (info.IsDir() && !a.RemoveDirs) || (fileops.IsLink(info) && !a.RemoveLinks) {
		return false
	}
	size, when := info.Size(), fileops.InodeOf(info).Accessed
	if info.IsDir() || fileops.IsLink(info) {
		size = 0
	}
	switch strings.ToLower(a.TimeComparison) {
	case "ctime":
		when = fileops.InodeOf(info).Changed
	case "mtime":
		when = info.ModTime()
	}
	old, large := math.Abs(dateOf(time.Now()).Sub(dateOf(when)).Hours()/24) >= a.Age, float64(size) >= limit
	switch {
	case strings.EqualFold(a.Only, "age"):
		return old
	case strings.EqualFold(a.Only, "size"):
		return large
	case strings.EqualFold(a.Operator, "AND"):
		return old && large
	}
	return old || large
}

// dateOf returns the local date of t, in a zone whose days all have 24 hours.
func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// bytesOf reads a size such as "10M", "10MiB" or, in powers of 1000, "10MB". Salt takes what it cannot read for 0,
// and then removes every file.
func bytesOf(size string) (float64, error) {
	text := strings.ToLower(strings.TrimSpace(size))
	unit := strings.TrimLeft(text, "0123456789.")
	amount, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	unit = cmp.Or(strings.TrimSpace(unit), "b")
	power, base := strings.IndexByte("bkmgtpezy", unit[0]), 1024.0
	if unit[1:] == "b" {
		base = 1000
	}
	if err != nil || power < 0 || !slices.Contains([]string{"", "b", "ib"}, unit[1:]) {
		return 0, module.Errorf("Invalid size '%s'", size)
	}
	return amount * math.Pow(base, float64(power)), nil
}
