package fileops

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/safepath"
)

// Backup is an earlier content of a file, kept in the minion's cache under Salt's names.
type Backup struct {
	Of   string // the file's base name
	Path string
	Time time.Time
	Size int64
}

// BackupDir returns where the backups of path and of its neighbours are kept.
func BackupDir(env *module.Env, path string) string {
	dir := pypath.Dir(path)
	if runtime.GOOS == "windows" {
		dir = strings.ReplaceAll(dir, ":", "_")
	}
	return safepath.Under(filepath.Join(env.Config.Str("cachedir"), "file_backup"), dir)
}

// stampLayout is what follows the base name, up to the microseconds and the year.
func stampLayout() string {
	if runtime.GOOS == "windows" {
		return "_Mon_Jan_02_15-04-05"
	}
	return "_Mon_Jan_02_15:04:05"
}

// BackUp keeps a copy of a file, with its owner and mode.
func BackUp(env *module.Env, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// The folders are private, since the file's own may be all that keeps others out.
	dir := BackupDir(env, path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	opts := host.WriteOptions{Mode: info.Mode(), ExactMode: true}
	if os.Geteuid() == 0 {
		opts.Owner = new(host.OwnerOf(info))
	}
	now := time.Now()
	name := fmt.Sprintf("%s%s_%06d_%d", pypath.Base(path), now.Format(stampLayout()), now.Nanosecond()/1000, now.Year())
	return CopyFile(path, filepath.Join(dir, name), opts)
}

// Backups lists those in a BackupDir, the newest first.
func Backups(dir string) []Backup {
	var backups []Backup
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		backup, named := parseBackupName(entry.Name())
		if info, err := entry.Info(); named && err == nil && info.Mode().IsRegular() {
			backup.Path, backup.Size = filepath.Join(dir, entry.Name()), info.Size()
			backups = append(backups, backup)
		}
	}
	slices.SortFunc(backups, func(a, b Backup) int { return b.Time.Compare(a.Time) })
	return backups
}

func parseBackupName(name string) (Backup, bool) {
	const tail = len("_123456_2006")
	stampAt, tailAt := len(name)-tail-len(stampLayout()), len(name)-tail
	if stampAt < 1 {
		return Backup{}, false
	}
	micros, year, _ := strings.Cut(name[tailAt+1:], "_")
	fraction, badFraction := strconv.Atoi(micros)
	when, badTime := time.Parse(stampLayout()+" 2006", name[stampAt:tailAt]+" "+year)
	return Backup{Of: name[:stampAt], Time: when.Add(time.Duration(fraction) * time.Microsecond)}, badFraction == nil && badTime == nil
}
