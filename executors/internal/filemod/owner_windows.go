package filemod

import (
	"context"
	"os"
	"os/user"

	"golang.org/x/sys/windows"

	"pinch/internal/digest"
	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
	"pinch/internal/winacl"
)

type securedArgs struct {
	Path           module.Path `salt:"path"`
	FollowSymlinks bool        `salt:"follow_symlinks,default=True"`
}

// resolved returns the path of the file that is meant, which must exist.
func (a securedArgs) resolved() (string, error) {
	if _, err := os.Stat(string(a.Path)); err != nil {
		return "", module.PathError(a.Path, err)
	}
	if a.FollowSymlinks {
		return host.FollowLinks(string(a.Path))
	}
	return string(a.Path), nil
}

func (a securedArgs) owners() (owner, group *windows.SID, err error) {
	path, err := a.resolved()
	if err != nil {
		return nil, nil, err
	}
	return winacl.File(path).Owner()
}

func worded(sid *windows.SID, word func(*windows.SID) string, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return value.Str(word(sid)), nil
}

// ownerName returns the name of a file's owner, which on Windows also stands for its group.
func ownerName(_ context.Context, _ *module.Env, a securedArgs) (value.Value, error) {
	owner, _, err := a.owners()
	return worded(owner, winacl.Name, err)
}

// ownerSID returns the SID of a file's owner, which on Windows also stands for its group.
func ownerSID(_ context.Context, _ *module.Env, a securedArgs) (value.Value, error) {
	owner, _, err := a.owners()
	return worded(owner, (*windows.SID).String, err)
}

// primaryGroupName returns the name of a file's primary group.
func primaryGroupName(_ context.Context, _ *module.Env, a securedArgs) (value.Value, error) {
	_, group, err := a.owners()
	return worded(group, winacl.Name, err)
}

// primaryGroupSID returns the SID of a file's primary group.
func primaryGroupSID(_ context.Context, _ *module.Env, a securedArgs) (value.Value, error) {
	_, group, err := a.owners()
	return worded(group, (*windows.SID).String, err)
}

func translate(account value.Value, word func(*windows.SID) string) (value.Value, error) {
	if !value.Truth(account) {
		return value.Str(""), nil
	}
	sid, err := winacl.Lookup(value.String(account))
	return worded(sid, word, err)
}

// sidToUser returns the name of a SID, or the SID if it has none.
func sidToUser(_ context.Context, _ *module.Env, a uidArgs) (value.Value, error) {
	return translate(a.UID, winacl.Name)
}

// sidToGroup returns the name of a SID, or the SID if it has none.
func sidToGroup(_ context.Context, _ *module.Env, a gidArgs) (value.Value, error) {
	return translate(a.GID, winacl.Name)
}

// userToSID returns the SID of a user, or for None that of the minion's.
func userToSID(_ context.Context, _ *module.Env, a userArgs) (value.Value, error) {
	if !value.IsNone(a.User) {
		return translate(a.User, (*windows.SID).String)
	}
	self, err := user.Current()
	if err != nil {
		return nil, err
	}
	return value.Str(self.Uid), nil
}

// groupToSID returns the SID of a group.
func groupToSID(_ context.Context, _ *module.Env, a groupArgs) (value.Value, error) {
	return translate(a.Group, (*windows.SID).String)
}

type newOwnerParams struct {
	Path         module.Path    `salt:"path"`
	User         string         `salt:"user"`
	_            module.Ignored `salt:"group,default=None"`
	PrimaryGroup string         `salt:"pgroup,default=None"`
}

type setOwnerArgs struct {
	newOwnerParams
	FollowSymlinks bool `salt:"follow_symlinks,default=True"`
}

// setOwner changes a file's owner, and with pgroup its primary group. The group is ignored.
func setOwner(_ context.Context, _ *module.Env, a setOwnerArgs) (value.Value, error) {
	path, err := securedArgs{a.Path, a.FollowSymlinks}.resolved()
	if err != nil {
		return nil, err
	}
	var group *windows.SID
	owner, err := winacl.Lookup(a.User)
	if err == nil && a.PrimaryGroup != "" {
		group, err = winacl.Lookup(a.PrimaryGroup)
	}
	if err != nil {
		return nil, err
	}
	return value.True, winacl.File(path).SetOwner(owner, group)
}

// setLinkOwner is file.chown for a link itself.
func setLinkOwner(ctx context.Context, env *module.Env, a newOwnerParams) (value.Value, error) {
	return setOwner(ctx, env, setOwnerArgs{newOwnerParams: a})
}

type newGroupArgs struct {
	Path  module.Path `salt:"path"`
	Group value.Value `salt:"group"`
}

// setPrimaryGroup changes a file's primary group. None is the local group of that name.
func setPrimaryGroup(_ context.Context, _ *module.Env, a newGroupArgs) (value.Value, error) {
	group, err := winacl.Lookup(value.String(a.Group))
	if err != nil {
		return nil, err
	}
	return value.True, winacl.File(string(a.Path)).SetOwner(nil, group)
}

// ignoreGroup does nothing, since Windows gives a file's group no rights. See file.chpgrp.
func ignoreGroup(context.Context, *module.Env, newGroupArgs) (value.Value, error) {
	return value.None, nil
}

// noMode returns None for a file that exists, since Windows has no modes.
func noMode(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	_, err := securedArgs{Path: a.Path}.resolved()
	return value.None, err
}

type ignoreModeArgs struct {
	Path module.Path    `salt:"path"`
	_    module.Ignored `salt:"mode"`
}

// ignoreMode does nothing, since Windows has no modes. See file.set_perms.
func ignoreMode(ctx context.Context, env *module.Env, a ignoreModeArgs) (value.Value, error) {
	return noMode(ctx, env, pathArgs{a.Path})
}

type windowsStatsArgs struct {
	Path           module.Path `salt:"path"`
	HashType       string      `salt:"hash_type,default=sha256"`
	FollowSymlinks bool        `salt:"follow_symlinks,default=True"`
}

// windowsStats describes a file: its owner and primary group by name and SID, its times, size and type, and its digest.
func windowsStats(_ context.Context, _ *module.Env, a windowsStatsArgs) (value.Value, error) {
	owner, group, err := securedArgs{a.Path, a.FollowSymlinks}.owners()
	if err != nil {
		return nil, err
	}
	path := string(a.Path)
	info, err := os.Stat(path)
	if err != nil {
		return nil, module.PathError(a.Path, err)
	}
	inode, name := fileops.InodeOf(info), winacl.Name(owner)
	found := value.DictOf("inode", fileIndex(path), "uid", owner.String(), "gid", owner.String(), "user", name, "group", name,
		"pgid", group.String(), "pgroup", winacl.Name(group), "atime", seconds(inode.Accessed), "mtime", seconds(info.ModTime()),
		"ctime", seconds(inode.Changed), "size", info.Size(), "mode", fileops.ModeFrom(host.FileMode(inode.Mode&0o777)).Value())
	if a.HashType != "" && info.IsDir() {
		found.Set("sum", "File not found")
	} else if a.HashType != "" {
		sum, err := digest.File(a.HashType, path)
		if err != nil {
			return nil, fileops.Worded(err)
		}
		found.Set("sum", sum)
	}
	found.Update(value.DictOf("type", typeName(info.Mode()), "target", pypath.Real(path)))
	return found, nil
}

// fileIndex is the number that Python gives as the inode, or 0 if the file cannot be asked.
func fileIndex(path string) uint64 {
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(systemPath(path), 0, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return 0
	}
	var info windows.ByHandleFileInformation
	_, _ = windows.GetFileInformationByHandle(handle, &info), windows.CloseHandle(handle)
	return uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)
}

// systemPath is for a path that is known to exist, and so has no NUL.
func systemPath(path string) *uint16 { return windows.StringToUTF16Ptr(host.LongPath(path)) }
