package transport

import "syscall"

// reuseAddress has nothing to do: Windows binds a port again while its last connection lingers.
func reuseAddress(_, _ string, _ syscall.RawConn) error { return nil }
