package beacon

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/module"
	"pinch/internal/value"
)

// inotify reports changes to files. Between runs they wait in the kernel, which bounds them.
// It uses the system calls directly, since the libraries hide the masks that a config names.
type inotify struct {
	roots    []*root
	coalesce bool

	fd      int
	watches map[int]*watch // by the kernel's number
	// trouble is the first failure to add a watch in this run, and logged the last one that the log was told of.
	trouble error
	logged  string
}

type watch struct {
	path string
	root *root
	// file identifies what is watched, which may since have been moved away from path.
	file os.FileInfo
}

// change is an event as the kernel gives it.
type change struct {
	watch        int
	mask, cookie uint32
	name         string
}

func (w *inotify) start(env *module.Env) { w.forget(context.Background(), env) }

func (w *inotify) forget(ctx context.Context, env *module.Env) {
	_ = w.poll(ctx, env, func(*value.Dict) {}) // the next run meets the same error, and reports it
}

func (w *inotify) close(context.Context, *module.Env) {
	if w.fd >= 0 {
		_ = unix.Close(w.fd)
		w.fd = -1
	}
}

func (w *inotify) poll(_ context.Context, env *module.Env, emit emitFunc) error {
	if w.fd < 0 {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
		if err != nil {
			return fmt.Errorf("cannot start inotify (see the sysctl fs.inotify.max_user_instances): %w", err)
		}
		w.fd, w.watches = fd, map[int]*watch{}
	}
	changes, err := w.read()
	run := inotifyRun{inotify: w, emit: emit, movedFrom: map[uint32]string{}}
	for _, c := range changes {
		run.handle(c)
	}
	if run.overflowed {
		env.Log.Warn("Some changes to files were lost: there were more than the sysctl fs.inotify.max_queued_events allows")
	}
	for _, r := range w.roots {
		w.watchRoot(r, run.overflowed)
	}
	if w.trouble != nil && w.trouble.Error() != w.logged {
		w.logged = w.trouble.Error()
		env.Log.Error("Could not watch a path", "error", w.trouble)
	}
	w.trouble = nil
	return err
}

// read takes only what waits now, so that it ends during a flood.
func (w *inotify) read() ([]change, error) {
	size, err := unix.IoctlGetUint32(w.fd, unix.TIOCINQ)
	if err != nil || size == 0 {
		return nil, err
	}
	raw := make([]byte, size)
	n, err := unix.Read(w.fd, raw)
	var changes []change
	seen := map[change]bool{}
	for raw = raw[:max(n, 0)]; len(raw) >= unix.SizeofInotifyEvent; {
		field := func(i int) uint32 { return binary.NativeEndian.Uint32(raw[4*i:]) }
		end := unix.SizeofInotifyEvent + int(field(3))
		c := change{int(int32(field(0))), field(1), field(2), unix.ByteSliceToString(raw[unix.SizeofInotifyEvent:end])}
		if raw = raw[end:]; !seen[c] {
			changes = append(changes, c)
		}
		if w.coalesce {
			seen[c] = true
		}
	}
	return changes, err
}

// watchRoot watches an entry's path if it is new, or is another file than before.
// After lost events it also looks for the folders that it has missed.
func (w *inotify) watchRoot(r *root, afterLoss bool) {
	file, err := os.Stat(r.path)
	if err != nil {
		return
	}
	for number, known := range w.watches {
		if known.path != r.path {
			continue
		}
		if !os.SameFile(known.file, file) {
			w.unwatch(number)
		} else if !afterLoss {
			return
		}
	}
	if info, err := os.Lstat(r.path); err == nil {
		w.watchTree(r, r.path, r.recurse && info.IsDir())
	}
}

func (w *inotify) unwatch(number int) {
	_, _ = unix.InotifyRmWatch(w.fd, uint32(number)) // it may have ended by itself
	delete(w.watches, number)
}

// watchTree goes from the bottom up, so that listing a folder is not itself reported.
func (w *inotify) watchTree(r *root, path string, recurse bool) {
	if recurse {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if entry.IsDir() {
				w.watchTree(r, filepath.Join(path, entry.Name()), true)
			}
		}
	}
	w.watchOne(r, path)
}

// watchOne returns the number of the watch, and whether it is a new one.
func (w *inotify) watchOne(r *root, path string) (number int, isNew bool) {
	file, err := os.Stat(path)
	if err != nil || r.isUnwatched(path) {
		return 0, false
	}
	mask := r.mask | unix.IN_MASK_ADD
	if path != r.path {
		mask |= unix.IN_DONT_FOLLOW | unix.IN_ONLYDIR // a link that has taken a folder's place must not lead out of the tree
	}
	number, err = unix.InotifyAddWatch(w.fd, path, mask)
	if errors.Is(err, unix.ENOSPC) {
		err = errors.New("the sysctl fs.inotify.max_user_watches allows no more")
	}
	if err != nil {
		if !errors.Is(err, unix.ENOENT) {
			w.trouble = cmp.Or(w.trouble, fmt.Errorf("%s: %w", path, err))
		}
		return 0, false
	}
	if w.watches[number] != nil {
		return number, false
	}
	w.watches[number] = &watch{path, r, file}
	return number, true
}

// inotifyRun handles the changes that one run has read.
type inotifyRun struct {
	*inotify
	emit       emitFunc
	movedFrom  map[uint32]string // the old paths of folders, by the cookie of their move
	overflowed bool
}

func (run *inotifyRun) handle(c change) {
	run.overflowed = run.overflowed || c.mask&unix.IN_Q_OVERFLOW != 0
	at := run.watches[c.watch]
	if at == nil {
		return
	}
	path := filepath.Join(at.path, c.name)
	if !at.root.isExcluded(path) {
		run.emit(value.DictOf("tag", strings.ToValidUTF8(at.path, "\uFFFD"), "path", strings.ToValidUTF8(path, "\uFFFD"), "change", changeName(c.mask)))
	}
	switch c.mask {
	case unix.IN_IGNORED:
		delete(run.watches, c.watch)
	case unix.IN_MOVED_FROM | unix.IN_ISDIR:
		run.movedFrom[c.cookie] = path
	case unix.IN_MOVED_TO | unix.IN_ISDIR:
		if from, known := run.movedFrom[c.cookie]; known {
			run.rename(from, path)
		}
		if at.root.autoAdd {
			run.watchTree(at.root, path, true)
		}
	case unix.IN_CREATE | unix.IN_ISDIR:
		if at.root.autoAdd {
			run.adopt(at.root, path)
		}
	}
}

func (run *inotifyRun) rename(from, to string) {
	for _, known := range run.watches {
		if rest, found := strings.CutPrefix(known.path+"/", from+"/"); found {
			known.path = filepath.Join(to, rest)
		}
	}
}

// adopt watches a new folder, and reports what was made in it before that.
func (run *inotifyRun) adopt(r *root, folder string) {
	number, isNew := run.watchOne(r, folder)
	if !isNew {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		made := change{watch: number, mask: unix.IN_CREATE, name: entry.Name()}
		if entry.IsDir() {
			made.mask |= unix.IN_ISDIR
		}
		run.handle(made)
	}
}
