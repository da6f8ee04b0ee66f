//go:build !cgo || windows

package transport

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"time"
)

const (
	greetingSize = 64
	flagMore     = 1
	flagLong     = 2
	// maxFrames is more than any message of Salt's has.
	maxFrames = 8
)

// guardedConn adds what go-zeromq lacks. It follows the ZMTP frames that are read, and fails on a message
// that is too large before the library allocates it. It also pings a silent peer, and fails if that stays silent.
type guardedConn struct {
	net.Conn
	maxSize   uint64
	heartbeat time.Duration
	// ping is called from Read, so it never interleaves with the library's answers to the peer's pings.
	ping func() error

	body         uint64 // bytes left of the greeting or the current frame
	header       []byte // what has been read of the next frame's header
	size, frames uint64 // of the current message so far
}

func newGuardedConn(conn net.Conn, maxSize int) *guardedConn {
	return &guardedConn{Conn: conn, maxSize: uint64(maxSize), body: greetingSize}
}

func (g *guardedConn) Read(p []byte) (int, error) {
	n, err := g.readOrPing(p)
	if refusal := g.follow(p[:n]); refusal != nil {
		return 0, refusal
	}
	return n, err
}

func (g *guardedConn) readOrPing(p []byte) (int, error) {
	if g.heartbeat == 0 {
		return g.Conn.Read(p)
	}
	for missed := 0; ; missed++ {
		if err := g.SetDeadline(time.Now().Add(g.heartbeat)); err != nil {
			return 0, err
		}
		n, err := g.Conn.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		if missed == heartbeatMisses {
			return 0, errors.New("the connection went silent")
		}
		if err := g.SetWriteDeadline(time.Now().Add(g.heartbeat)); err != nil {
			return 0, err
		}
		if err := g.ping(); err != nil {
			return 0, err
		}
	}
}

func (g *guardedConn) follow(data []byte) error {
	for len(data) > 0 {
		if g.body > 0 {
			n := min(g.body, uint64(len(data)))
			g.body, data = g.body-n, data[n:]
			continue
		}
		g.header, data = append(g.header, data[0]), data[1:]
		switch long := g.header[0]&flagLong != 0; {
		case !long && len(g.header) == 2:
			g.body = uint64(g.header[1])
		case long && len(g.header) == 9:
			g.body = binary.BigEndian.Uint64(g.header[1:])
		default:
			continue
		}
		if g.body > g.maxSize-g.size || g.frames == maxFrames {
			return fmt.Errorf("a message is larger than max_message_size (%d bytes)", g.maxSize)
		}
		g.size, g.frames = g.size+g.body, g.frames+1
		if g.header[0]&flagMore == 0 {
			g.size, g.frames = 0, 0
		}
		g.header = g.header[:0]
	}
	return nil
}
