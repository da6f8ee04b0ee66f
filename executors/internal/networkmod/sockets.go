package networkmod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/procfs"
	"pinch/internal/value"
)

// netstat lists the TCP and UDP sockets with their owners, in the words of netstat or, if that is not installed, of ss.
func netstat(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	program, read := "netstat", fromNetstat
	if host.Which(program) == "" {
		program, read = "ss", fromSS
	}
	out, err := host.Tool(ctx, program, "-tulpnea")
	ret := value.NewList()
	for _, row := range procfs.Split(out) {
		if isUDP := strings.HasPrefix(row[0], "udp"); len(row) >= 6 && (isUDP || strings.HasPrefix(row[0], "tcp")) {
			socket := read(row)
			if isUDP {
				socket.Delete("state")
			}
			ret.Append(socket)
		}
	}
	return ret, err
}

func fromNetstat(row procfs.Row) *value.Dict {
	if first := row[5][0]; '0' <= first && first <= '9' { // a UDP socket has a state only when it is connected
		row = slices.Insert(row, 5, "")
	}
	return value.DictOf("proto", row[0], "recv-q", row[1], "send-q", row[2], "local-address", row[3], "remote-address", row[4],
		"state", row[5], "user", row.Word(6), "inode", row.Word(7), "program", row.Word(8))
}

func fromSS(row procfs.Row) *value.Dict {
	socket := value.DictOf("proto", row[0], "recv-q", row[2], "send-q", row[3], "local-address", row[4], "remote-address", row[5],
		"state", row[1], "user", 0, "inode", 0, "program", "")
	if row[1] == "ESTAB" {
		socket.Set("state", "ESTABLISHED")
	}
	for _, word := range row[6:] {
		switch name, text, _ := strings.Cut(word, ":"); name {
		case "uid":
			socket.Set("user", text)
		case "ino":
			socket.Set("inode", text)
		case "users":
			socket.Set("program", procfs.Row(strings.Split(text, `"`)).Word(1))
		}
	}
	return socket
}

// activeTCP returns the two ends of each established TCP connection.
func activeTCP(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	sockets, err := procfs.Sockets("net/tcp")
	ret := value.NewDict()
	for _, s := range sockets {
		if s.State == procfs.Established {
			ret.Store(value.Int(ret.Len()), value.DictOf("local_addr", s.Local.Addr().Unmap().String(), "local_port", int(s.Local.Port()),
				"remote_addr", s.Remote.Addr().Unmap().String(), "remote_port", int(s.Remote.Port())))
		}
	}
	return ret, err
}
