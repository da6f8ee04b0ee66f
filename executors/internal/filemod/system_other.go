//go:build !linux

package filemod

import (
	"os"
	"runtime"

	"pinch/internal/module"
	"pinch/internal/value"
)

// mayAccess knows only the read-only mark, as Python does on Windows.
func mayAccess(path string, bits uint32) bool {
	const write = 2
	info, err := os.Stat(path)
	return err == nil && (bits != write || info.Mode()&0o200 != 0)
}

func fileSystemStats(string) (value.Value, error) {
	return nil, module.Errorf("file.statvfs is not supported on %s", runtime.GOOS)
}
