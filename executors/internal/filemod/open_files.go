package filemod

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type openFilesArgs struct {
	ByPID bool `salt:"by_pid,default=False"`
}

// openFiles maps each file that a process has open or runs to the pids of those processes, or with by_pid
// each pid to its files.
func openFiles(_ context.Context, _ *module.Env, a openFilesArgs) (value.Value, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, fileops.Worded(err)
	}
	byPID, byFile := value.NewDict(), map[string][]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		files := filesOf(filepath.Join("/proc", entry.Name()))
		byPID.Store(value.Int(pid), value.Of(files))
		for _, file := range files {
			byFile[file] = append(byFile[file], pid)
		}
	}
	if a.ByPID {
		return byPID, nil
	}
	for _, pids := range byFile {
		slices.Sort(pids)
	}
	return value.Of(byFile), nil
}

// filesOf leaves out sockets, pipes and deleted files, whose links lead nowhere.
func filesOf(process string) []string {
	links, _ := filepath.Glob(filepath.Join(process, "fd", "*"))
	files := map[string]bool{}
	for _, link := range append(links, filepath.Join(process, "exe")) {
		if target, err := os.Readlink(link); err == nil && filepath.IsAbs(target) && pypath.Exists(target) {
			files[target] = true
		}
	}
	return slices.Sorted(maps.Keys(files))
}
