package host

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Programs that read a whole conf.d pass over a name with a dot in front or, as logrotate does, a tilde at the end.
const tempPrefix, tempSuffix = ".pinch-", ".tmp~"

// tempLifetime is far longer than any write takes.
const tempLifetime = 24 * time.Hour

// sweptDirs holds the folders that this process has rid of leftovers.
var sweptDirs sync.Map

// TempPath returns an unused path in dir for something that is about to be renamed or removed.
// If a kill leaves it behind, a call for the same folder removes it once it is a day old.
func TempPath(dir string) string {
	dir = strings.TrimSuffix(dir, string(os.PathSeparator)) + string(os.PathSeparator)
	if _, swept := sweptDirs.LoadOrStore(dir, true); !swept {
		sweep(dir)
	}
	return dir + tempPrefix + strconv.FormatInt(time.Now().Unix(), 10) + "-" + rand.Text() + tempSuffix
}

// sweep goes by the time in the name, since a copy has the times of its original.
func sweep(dir string) {
	folder, err := os.Open(dir)
	if err != nil {
		return
	}
	defer folder.Close()
	for err == nil {
		var names []string
		names, err = folder.Readdirnames(1024)
		for _, name := range names {
			if made, ok := timeOfTemp(name); ok && time.Since(made) > tempLifetime {
				_ = os.RemoveAll(dir + name) // the write does not depend on it
			}
		}
	}
}

func timeOfTemp(name string) (time.Time, bool) {
	rest, ours := strings.CutPrefix(name, tempPrefix)
	if !ours || filepath.Ext(name) != tempSuffix {
		return time.Time{}, false
	}
	stamp, _, _ := strings.Cut(rest, "-")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	return time.Unix(seconds, 0), err == nil
}
