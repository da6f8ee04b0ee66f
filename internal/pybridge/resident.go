package pybridge

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"

	"pinch/internal/config"
	"pinch/internal/module"
)

// The kinds that other packages look up with Funcs.
const (
	Beacons   module.Kind = "beacons"
	Returners module.Kind = "returners"
)

// Rescan has a long-lived Bridge look for files again, and retry those that did not load.
func (b *Bridge) Rescan() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.catalog = nil
}

// BeaconCode returns a stamp that changes with the code that a custom beacon can reach.
func BeaconCode(cfg *config.Config) string {
	stamp := sha256.New()
	for _, kind := range []module.Kind{Beacons, utilsKind, module.Modules} {
		for _, dir := range folders(cfg, kind) {
			// The separator makes the walk enter a folder that is a link. What cannot be read cannot be imported either.
			_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
				if err == nil && filepath.Ext(path) == ".py" {
					if info, err := entry.Info(); err == nil {
						fmt.Fprintln(stamp, path, info.Size(), info.ModTime().UnixNano())
					}
				}
				return nil
			})
		}
	}
	return string(stamp.Sum(nil))
}

// MayOverrideBeacon reports, without starting Python, whether a custom file may replace a built-in beacon.
func MayOverrideBeacon(cfg *config.Config, name string) bool {
	return len(candidates(scan(cfg, Beacons), name, true)) > 0
}
