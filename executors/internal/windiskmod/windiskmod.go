//go:build windows

// Package windiskmod is the disk module on Windows.
package windiskmod

import (
	"context"
	"fmt"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func { return []module.Func{module.Def("usage", usage)} }

// usage returns the size and use of each drive in KiB, with None for a drive that has no medium.
func usage(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	roots, err := wininfo.Drives()
	all := value.NewDict()
	for _, root := range roots {
		drive := value.DictOf("filesystem", root, "1K-blocks", nil, "used", nil, "available", nil, "capacity", nil)
		if u, err := wininfo.DiskUsage(root); err == nil && u.Total > 0 {
			drive.Update(value.DictOf("1K-blocks", float64(u.Total)/1024, "used", float64(u.Used())/1024, "available", float64(u.Free)/1024,
				"capacity", fmt.Sprintf("%.0f%%", 100*float64(u.Used())/float64(u.Total))))
		}
		all.Set(root, drive)
	}
	return all, err
}
