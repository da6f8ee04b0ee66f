//go:build !linux

package procfs

import (
	"errors"
)

// SpaceAt measures the file system that holds path.
func SpaceAt(string) (Space, error) { return Space{}, errors.ErrUnsupported }
