//go:build !cgo && unix

package transport

import (
	"errors"
	"syscall"
)

// reuseAddress lets a fixed source port be bound again while its last connection lingers.
func reuseAddress(_, _ string, conn syscall.RawConn) error {
	var setErr error
	err := conn.Control(func(fd uintptr) {
		setErr = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1)
	})
	return errors.Join(err, setErr)
}
