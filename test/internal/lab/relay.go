//go:build unix

package lab

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// Relay stands between minions and a master, as a firewall or a NAT does.
type Relay struct {
	mu      sync.Mutex
	conns   []net.Conn
	sources []string
	// dropped counts the connections, from the first on, whose bytes go nowhere.
	dropped int
	deaf    bool
}

// Relay passes the master's two ports on from another loopback address, such as 127.0.0.2 or ::1.
func (m *Master) Relay(t testing.TB, address string) *Relay {
	t.Helper()
	r := &Relay{}
	t.Cleanup(r.close)
	for _, port := range []int{m.Port, m.PublishPort} {
		listener, err := net.Listen("tcp", net.JoinHostPort(address, strconv.Itoa(port)))
		must(t, err)
		t.Cleanup(func() { listener.Close() })
		go func() {
			for {
				minion, err := listener.Accept()
				if err != nil {
					return
				}
				r.join(minion, port)
			}
		}()
	}
	return r
}

func (r *Relay) join(minion net.Conn, port int) {
	master, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		minion.Close()
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	number := len(r.sources)
	r.sources = append(r.sources, minion.RemoteAddr().(*net.TCPAddr).IP.String())
	r.conns = append(r.conns, minion, master)
	go r.pass(number, minion, master)
	go r.pass(number, master, minion)
}

// pass does not even pass on the end of a connection that was dropped.
func (r *Relay) pass(number int, from, to net.Conn) {
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		r.mu.Lock()
		silent := r.deaf || number < r.dropped
		r.mu.Unlock()
		if !silent && err == nil {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			if !silent {
				to.Close()
			}
			return
		}
	}
}

// DropConnections silences the connections that are open, and tells neither end. New ones work.
func (r *Relay) DropConnections() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropped = len(r.sources)
}

// Vanish silences new connections as well.
func (r *Relay) Vanish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deaf = true
}

// Sources returns the addresses that connections have come from, each once.
func (r *Relay) Sources() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(r.sources)))
}

func (r *Relay) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		conn.Close()
	}
}
