//go:build unix

package fileops

import (
	"errors"
	"syscall"

	"pinch/internal/value"
)

// These three are called only on Windows.

func (Perms) secure(string, bool) (*value.Dict, error) { return nil, errors.ErrUnsupported }

func accountExists(value.Value) bool { return false }

// OwnAccount names the user of this process on Windows.
func OwnAccount() value.Value { return value.None }

// CheckACL finds the mistakes in the ACL, which only Windows reads.
func (Perms) CheckACL() error { return nil }

const errOtherDevice = syscall.EXDEV
