package archive

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/pypath"
)

// Options tune Extract.
type Options struct {
	// Accounts, unless nil, restores the owners in a tar file: by name, or by number where the name is not known.
	Accounts    *host.Accounts
	IgnoreModes bool
	Exclude     []string
}

type extraction struct {
	*Target
	Options
	owners  map[owner]host.Ownership
	folders []member // with their places for names
}

// Extract unpacks the archive into dir, which it makes if need be, and returns the members' names in their order.
// Each file appears whole or not at all, and replaces what was in its place instead of writing through it.
func (a Archive) Extract(ctx context.Context, dir string, opts Options) ([]string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	target, err := OpenTarget(dir)
	if err != nil {
		return nil, err
	}
	defer target.Close()
	e := &extraction{Target: target, Options: opts, owners: map[owner]host.Ownership{}}
	names := []string{}
	err = a.walk(ctx, func(m member) error {
		if slices.Contains(opts.Exclude, m.name) {
			return nil
		}
		names = append(names, m.name)
		return e.add(ctx, m)
	})
	// Folders are finished last, since they may be read-only and since each new entry changes their time.
	for _, m := range slices.Backward(e.folders) {
		err = errors.Join(err, e.restore(ctx, m.name, m))
	}
	return names, err
}

func (e *extraction) add(ctx context.Context, m member) error {
	place, err := e.place(m.name)
	if err == nil && m.kind == folder {
		place, err = e.inside(m.name, pypath.Real(filepath.Join(e.dir, place)))
	}
	if err != nil {
		return err
	}
	if m.kind == folder {
		m.name = place
		if err = e.root.MkdirAll(place, 0o777); err == nil {
			e.folders = append(e.folders, m)
		}
		return err
	}
	err = e.install(ctx, place, m)
	if _, named := errors.AsType[entryError](err); err != nil && !named {
		return fmt.Errorf("%s: %w", m.name, err)
	}
	return err
}

func (e *extraction) install(ctx context.Context, place string, m member) error {
	if err := e.root.MkdirAll(filepath.Dir(place), 0o777); err != nil {
		return err
	}
	if old, err := e.root.Lstat(place); err == nil && old.Mode().IsRegular() && m.kind == regular {
		m = e.inheriting(m, old)
	}
	temp := filepath.Join(filepath.Dir(place), ".pinch-"+rand.Text())
	defer e.root.Remove(temp) //nolint:errcheck // mostly it has been renamed
	if err := e.create(temp, m); err != nil {
		return err
	}
	if m.kind != hardLink {
		if err := e.restore(ctx, temp, m); err != nil {
			return err
		}
	}
	return e.root.Rename(temp, place)
}

// inheriting fills in what the archive does not say from the file that is replaced.
func (e *extraction) inheriting(m member, old fs.FileInfo) member {
	if !e.setsMode(m) {
		m.mode, m.inherited = old.Mode(), true
	}
	if m.owner == nil && e.Accounts != nil {
		ids := host.OwnerOf(old)
		m.owner = &owner{uid: ids.UID, gid: ids.GID}
	}
	return m
}

func (e *extraction) setsMode(m member) bool {
	return m.inherited || m.hasMode && !e.IgnoreModes
}

func (e *extraction) create(temp string, m member) error {
	switch m.kind {
	case symlink:
		target, err := m.target()
		if err != nil {
			return err
		}
		return e.root.Symlink(target, temp)
	case hardLink:
		original, err := e.place(m.link)
		if err != nil {
			return fmt.Errorf("its hard link to '%s' leads outside the target folder", m.link)
		}
		return e.root.Link(original, temp)
	case pipe:
		return fileops.MakeNode(filepath.Join(e.dir, temp), "p", 0, 0)
	case charDevice:
		return fileops.MakeNode(filepath.Join(e.dir, temp), "c", m.major, m.minor)
	case blockDevice:
		return fileops.MakeNode(filepath.Join(e.dir, temp), "b", m.major, m.minor)
	default:
		return e.write(temp, m)
	}
}

func (e *extraction) write(temp string, m member) error {
	content, err := m.open()
	if err != nil {
		return err
	}
	defer content.Close()
	mode := fs.FileMode(0o666)
	if e.setsMode(m) {
		mode = 0o600
	}
	file, err := e.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}

// restore sets the owner before the mode, since chown clears the setuid bit.
func (e *extraction) restore(ctx context.Context, place string, m member) error {
	if m.owner != nil && e.Accounts != nil {
		ids := e.ownership(ctx, *m.owner)
		// In a container or on a root-squashed share not every id can be given. The file then stays ours, without setuid.
		if e.root.Lchown(place, ids.UID, ids.GID) != nil {
			m.mode &^= fs.ModeSetuid | fs.ModeSetgid
		}
	}
	if m.kind == symlink {
		return nil
	}
	if e.setsMode(m) {
		if err := e.root.Chmod(place, m.mode); err != nil {
			return err
		}
	}
	if m.modified.IsZero() {
		return nil
	}
	return e.root.Chtimes(place, m.modified, m.modified)
}

func (e *extraction) ownership(ctx context.Context, o owner) host.Ownership {
	ids, known := e.owners[o]
	if known {
		return ids
	}
	ids = host.Ownership{UID: o.uid, GID: o.gid}
	if o.user != "" {
		if user, ok := e.Accounts.User(ctx, o.user); ok {
			ids.UID = user.UID
		}
	}
	if o.group != "" {
		if group, ok := e.Accounts.Group(ctx, o.group); ok {
			ids.GID = group.GID
		}
	}
	e.owners[o] = ids
	return ids
}
