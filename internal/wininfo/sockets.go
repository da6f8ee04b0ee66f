//go:build windows

package wininfo

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/wincall"
)

// Socket is a TCP or UDP endpoint.
type Socket struct {
	Local, Remote netip.AddrPort
	// State is as netstat writes it in English, and "" for UDP.
	State string
	PID   int
}

// socketLayout says where a row of a MIB_*ROW_OWNER_PID table has its fields. UDP has no remote end and no state.
type socketLayout struct {
	function                                               string
	class, family                                          uintptr
	size, local, localPort, remote, remotePort, state, pid int
}

// Sockets lists those of TCP and then those of UDP, each IPv4 first.
func Sockets() (all []Socket, err error) {
	const tcp, tcpWithOwners, udp, udpWithOwners = "GetExtendedTcpTable", 5, "GetExtendedUdpTable", 1
	for _, layout := range []socketLayout{
		{tcp, tcpWithOwners, windows.AF_INET, 24, 4, 8, 12, 16, 0, 20},
		{tcp, tcpWithOwners, windows.AF_INET6, 56, 0, 20, 24, 44, 48, 52},
		{udp, udpWithOwners, windows.AF_INET, 12, 0, 4, 0, 0, 0, 8},
		{udp, udpWithOwners, windows.AF_INET6, 28, 0, 20, 0, 0, 0, 24},
	} {
		table, err := layout.fetch()
		if err != nil {
			return nil, err
		}
		for row := range slices.Chunk(table, layout.size) {
			all = append(all, layout.read(row))
		}
	}
	return all, nil
}

// fetch returns the rows, and none where the address family is turned off.
func (l socketLayout) fetch() ([]byte, error) {
	get := windows.NewLazySystemDLL("iphlpapi.dll").NewProc(l.function)
	for size := uint32(16 << 10); ; size += size / 4 {
		table := make([]byte, size)
		status, _, _ := get.Call(uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), 1, l.family, l.class, 0)
		switch err := wincall.NetError(status); {
		case err == nil:
			return table[4:][:l.size*int(binary.LittleEndian.Uint32(table))], nil
		case errors.Is(err, windows.ERROR_NOT_SUPPORTED):
			return nil, nil
		case !errors.Is(err, windows.ERROR_INSUFFICIENT_BUFFER):
			return nil, err
		}
	}
}

func (l socketLayout) read(row []byte) Socket {
	end := func(address, port int) netip.AddrPort {
		addr := netip.AddrFrom4([4]byte(row[address:]))
		if l.family == windows.AF_INET6 {
			addr = netip.AddrFrom16([16]byte(row[address:]))
		}
		return netip.AddrPortFrom(addr, binary.BigEndian.Uint16(row[port:]))
	}
	s := Socket{Local: end(l.local, l.localPort), PID: int(binary.LittleEndian.Uint32(row[l.pid:]))}
	if l.remote > 0 {
		states := []string{"UNKNOWN", "CLOSED", "LISTENING", "SYN_SENT", "SYN_RECEIVED", "ESTABLISHED", "FIN_WAIT_1", "FIN_WAIT_2",
			"CLOSE_WAIT", "CLOSING", "LAST_ACK", "TIME_WAIT", "DELETE_TCB", "UNKNOWN"}
		s.Remote, s.State = end(l.remote, l.remotePort), states[min(int(row[l.state]), len(states)-1)]
	}
	if s.State == "LISTENING" { // whose remote port means nothing
		s.Remote = netip.AddrPortFrom(s.Remote.Addr(), 0)
	}
	return s
}
