//go:build unix

package control

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
)

const socketName = "control.sock"

// connection carries one message each way, which ends where its sender stops writing.
type connection struct{ *net.UnixConn }

func (c connection) send(message []byte) error {
	if _, err := c.Write(message); err != nil {
		return err
	}
	return c.CloseWrite()
}

func (c connection) read() ([]byte, error) { return io.ReadAll(c) }

func dial(_ context.Context, dir string) (conn connection, err error) {
	err = withAddress(dir, func(address *net.UnixAddr) (err error) {
		conn.UnixConn, err = net.DialUnix("unix", nil, address)
		return err
	})
	return conn, err
}

func listen(ctx context.Context, dir string) (accept func() (connection, error), err error) {
	_ = os.Remove(filepath.Join(dir, socketName)) // left by the last daemon; if it stays, listening says so
	var listener *net.UnixListener
	if err := withAddress(dir, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	}); err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	context.AfterFunc(ctx, func() { listener.Close() })
	return func() (connection, error) {
		conn, err := listener.AcceptUnix()
		return connection{conn}, err
	}, nil
}

// withAddress reaches a socket under a long root_dir through the folder's descriptor, since an address has
// room for only 107 bytes.
func withAddress(dir string, use func(*net.UnixAddr) error) error {
	path := filepath.Join(dir, socketName)
	if len(path) > 107 {
		folder, err := os.Open(dir)
		if err != nil {
			return err
		}
		defer folder.Close()
		path = fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName)
	}
	return use(&net.UnixAddr{Net: "unix", Name: path})
}
