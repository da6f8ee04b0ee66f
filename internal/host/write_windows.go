//go:build !linux

package host

import (
	"errors"
	"io/fs"
	"os"
)

// Only Linux has files without a name, reserved space and the extended attributes that a write keeps.

func openUnnamed(string, fs.FileMode) *os.File { return nil }
func linkUnnamed(*os.File, string) error       { return errors.ErrUnsupported }
func reserve(*os.File, int64, int64) error     { return nil }
func copyAttributes(string, *os.File) error    { return nil }
