package spool

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"
)

// Depth is what waits in a spool.
type Depth struct {
	Returns int
	Bytes   int64
	Oldest  time.Time
}

// Depth measures the spool, and changes nothing.
func (s Spool) Depth() (Depth, error) {
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Depth{}, nil
	}
	var depth Depth
	for _, entry := range entries {
		if file, gone := entry.Info(); gone == nil && strings.HasSuffix(entry.Name(), suffix) {
			if depth.Returns == 0 {
				depth.Oldest = file.ModTime()
			}
			depth.Returns++
			depth.Bytes += file.Size()
		}
	}
	return depth, err
}
