package host

import (
	"errors"
	"syscall"
)

// SignalTree is not supported on Windows.
func SignalTree(int, syscall.Signal) error {
	return errors.New("signalling a job is not supported on Windows")
}
