package pypath

import (
	"io/fs"
	"iter"
	"os"
)

// Folder is one step of a walk. As in Python, a link to a folder is among Dirs, and entries come in the order of
// the file system.
type Folder struct {
	Path        string
	Depth       int      // 0 for the root
	Dirs, Files []string // whole paths
}

// Walk is os.walk: it yields each folder before those in it, enters no link, and passes over what it cannot read.
// The loop may shorten Dirs to keep it from going down.
func Walk(root string) iter.Seq[*Folder] {
	return func(yield func(*Folder) bool) { walker{yield: yield}.walk(root, 0) }
}

// WalkUp is Walk that yields each folder after those in it.
func WalkUp(root string, followLinks bool) iter.Seq[*Folder] {
	return func(yield func(*Folder) bool) { walker{yield, true, followLinks}.walk(root, 0) }
}

type walker struct {
	yield                 func(*Folder) bool
	bottomUp, followLinks bool
}

func (w walker) walk(path string, depth int) (more bool) {
	entries, err := ReadDir(path)
	if err != nil {
		return true
	}
	folder := &Folder{Path: path, Depth: depth}
	for _, entry := range entries {
		child := Join(path, entry.Name())
		if entry.IsDir() || (entry.Type()&fs.ModeSymlink != 0 && IsDir(child)) {
			folder.Dirs = append(folder.Dirs, child)
		} else {
			folder.Files = append(folder.Files, child)
		}
	}
	if !w.bottomUp && !w.yield(folder) {
		return false
	}
	for _, dir := range folder.Dirs {
		if (w.followLinks || !IsLink(dir)) && !w.walk(dir, depth+1) {
			return false
		}
	}
	return !w.bottomUp || w.yield(folder)
}

// ReadDir is os.scandir: the entries of a folder, unsorted.
func ReadDir(path string) ([]fs.DirEntry, error) {
	// The trailing separator makes the open fail on a named pipe, where it would block.
	dir, err := os.Open(Join(path, ""))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}
