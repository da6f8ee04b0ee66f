package filemod

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type listBackupsArgs struct {
	Path  module.Path `salt:"path"`
	Limit *int        `salt:"limit,default=None"`
}

func backupsOf(env *module.Env, path module.Path) []fileops.Backup {
	name := pypath.Base(string(path))
	all := fileops.Backups(fileops.BackupDir(env, string(path)))
	return slices.DeleteFunc(all, func(backup fileops.Backup) bool { return backup.Of != name })
}

func numbered(backups []fileops.Backup, limit *int) *value.Dict {
	listed := value.NewDict()
	for id, backup := range backups {
		if limit != nil && id >= *limit {
			break
		}
		listed.Store(value.Int(id), value.DictOf(
			"Backup Time", backup.Time.Format("Mon Jan 02 2006 15:04:05.000000"), "Size", backup.Size, "Location", backup.Path))
	}
	return listed
}

// listBackups lists the backups that the minion keeps of a file, by id. The newest is 0.
func listBackups(_ context.Context, env *module.Env, a listBackupsArgs) (value.Value, error) {
	return numbered(backupsOf(env, a.Path), a.Limit), nil
}

// listBackupsDir lists the backups of each file in a folder, whose path must end with a slash.
func listBackupsDir(_ context.Context, env *module.Env, a listBackupsArgs) (value.Value, error) {
	byName := map[string][]fileops.Backup{}
	for _, backup := range fileops.Backups(fileops.BackupDir(env, string(a.Path))) {
		byName[backup.Of] = append(byName[backup.Of], backup)
	}
	listed := map[string]*value.Dict{}
	for name, backups := range byName {
		listed[name] = numbered(backups, a.Limit)
	}
	return value.Of(listed), nil
}

type backupArgs struct {
	Path module.Path `salt:"path"`
	ID   string      `salt:"backup_id"`
}

// choose returns the path of the backup, or else Salt's report of why there is none.
func (a backupArgs) choose(env *module.Env) (path string, refusal value.Value) {
	id, err := strconv.Atoi(a.ID)
	if err != nil {
		return "", report(false, "Invalid backup_id '%s'", a.ID)
	}
	backups := backupsOf(env, a.Path)
	if id < 0 || id >= len(backups) {
		return "", report(false, "backup_id '%s' does not exist for %s", a.ID, a.Path)
	}
	return backups[id].Path, nil
}

func report(result bool, format string, args ...any) value.Value {
	return value.DictOf("result", result, "comment", fmt.Sprintf(format, args...))
}

// restoreBackup gives a file the content of one of its backups, and first backs up the present one.
func restoreBackup(_ context.Context, env *module.Env, a backupArgs) (value.Value, error) {
	backup, refusal := a.choose(env)
	if refusal != nil {
		return refusal, nil
	}
	path := string(a.Path)
	kept, err := os.Stat(backup)
	if err == nil && pypath.Exists(path) {
		err = fileops.BackUp(env, path)
	}
	if err == nil {
		err = fileops.CopyFile(backup, path, host.WriteOptions{FollowSymlinks: true, NewMode: kept.Mode()})
	}
	if err != nil {
		return report(false, "Unable to restore %s to %s: %s", backup, path, fileops.ErrorText(err)), nil
	}
	return report(true, "Successfully restored %s to %s", backup, path), nil
}

// deleteBackup removes one backup of a file.
func deleteBackup(_ context.Context, env *module.Env, a backupArgs) (value.Value, error) {
	backup, refusal := a.choose(env)
	if refusal != nil {
		return refusal, nil
	}
	if err := os.Remove(backup); err != nil {
		return report(false, "Unable to remove %s: %s", backup, fileops.ErrorText(err)), nil
	}
	return report(true, "Successfully removed %s", backup), nil
}
