//go:build !linux && !windows

package doctor

import "errors"

func roomIn(string) (uint64, error) { return 0, errors.ErrUnsupported }

func clockIsAdrift() bool { return false }
