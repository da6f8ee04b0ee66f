package procfs

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"net/netip"
	"strconv"
	"strings"
)

// Established is the State of a connected socket.
const Established = 1

// Socket is a TCP or UDP socket.
type Socket struct {
	Local, Remote netip.AddrPort
	State         int // the kernel's number for it
	Inode         string
}

// Sockets lists the IPv4 and then the IPv6 sockets in a table such as "net/tcp" or "1/net/udp".
func Sockets(table string) ([]Socket, error) {
	rows, err := Rows(table)
	if err != nil {
		return nil, err
	}
	rows6, err := Rows(table + "6")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var sockets []Socket
	for _, row := range append(rows, rows6...) {
		if state, err := strconv.ParseUint(row.Word(3), 16, 8); err == nil { // not a heading
			sockets = append(sockets, Socket{endpoint(row[1]), endpoint(row[2]), int(state), row.Word(9)})
		}
	}
	return sockets, nil
}

func endpoint(text string) netip.AddrPort {
	addr, hexPort, _ := strings.Cut(text, ":")
	port, _ := strconv.ParseUint(hexPort, 16, 16)
	return netip.AddrPortFrom(HexAddr(addr), uint16(port))
}

// HexAddr reads an address that the kernel has printed as 32-bit words in this machine's byte order.
func HexAddr(text string) netip.Addr {
	octets, _ := hex.DecodeString(text)
	for i := 0; i+4 <= len(octets); i += 4 {
		binary.NativeEndian.PutUint32(octets[i:], binary.BigEndian.Uint32(octets[i:]))
	}
	addr, _ := netip.AddrFromSlice(octets)
	return addr
}
