package psmod

import (
	"net/netip"
	"os"
	"strconv"
	"strings"

	"pinch/internal/procfs"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

// mapping sums up the memory that a process maps from one file, in bytes by the names in /proc/PID/smaps.
type mapping struct {
	path  string
	bytes map[string]int64
}

func (p process) mappings() ([]mapping, error) {
	rows, err := procfs.Rows(p.file("smaps"))
	var all []mapping
	byPath := map[string]mapping{}
	path := ""
	for _, row := range rows {
		if name, isFigure := strings.CutSuffix(row[0], ":"); isFigure {
			byPath[path].bytes[name] += row.Int(1) * 1024
			continue
		}
		if path = "[anon]"; len(row) > 5 {
			path = strings.TrimSuffix(strings.Join(row[5:], " "), " (deleted)")
		}
		if _, seen := byPath[path]; !seen {
			byPath[path] = mapping{path, map[string]int64{}}
			all = append(all, byPath[path])
		}
	}
	return all, err
}

func (p process) memoryMaps() value.Value {
	all, err := p.mappings()
	if err != nil {
		return value.None
	}
	list := value.NewList()
	for _, m := range all {
		entry := value.NewList(textenc.StrOrBytes(m.path))
		for name := range strings.FieldsSeq("Rss Size Pss Shared_Clean Shared_Dirty Private_Clean Private_Dirty Referenced Anonymous Swap") {
			entry.Append(value.Int(m.bytes[name]))
		}
		list.Append(entry)
	}
	return list
}

func (p process) fullMemory() value.Value {
	all, err := p.mappings()
	if err != nil {
		return value.None
	}
	var unique, proportional, swapped int64
	for _, m := range all {
		unique += m.bytes["Private_Clean"] + m.bytes["Private_Dirty"] + m.bytes["Private_Hugetlb"]
		proportional += m.bytes["Pss"]
		swapped += m.bytes["Swap"]
	}
	list := valuesOf(p.memory())
	list.Append(value.Int(unique), value.Int(proportional), value.Int(swapped))
	return list
}

// descriptors describes the open file descriptors, or returns None if they may not be read.
func (p process) descriptors(describe func(fds []int) value.Value) value.Value {
	fds, err := numbersIn(p.path("fd"))
	if err != nil {
		return value.None
	}
	return describe(fds)
}

func (p process) target(fd int) string {
	target, _ := os.Readlink(p.path("fd/" + strconv.Itoa(fd)))
	return target
}

func (p process) openFiles(fds []int) value.Value {
	files := value.NewList()
	for _, fd := range fds {
		path := p.target(fd)
		if info, err := os.Stat(path); err != nil || path[0] != '/' || !info.Mode().IsRegular() {
			continue
		}
		details, _ := procfs.Table(p.file("fdinfo/" + strconv.Itoa(fd)))
		flags, _ := strconv.ParseInt(details["flags"].Word(0), 8, 64)
		modes := procfs.Row{"r", "w", "r+"}
		if int(flags)&os.O_APPEND != 0 {
			modes = procfs.Row{"r", "a", "a+"}
		}
		files.Append(value.ListOf(textenc.StrOrBytes(path), fd, details["pos"].Int(0), modes.Word(int(flags&3)), flags))
	}
	return files
}

func (p process) connections(fds []int) value.Value {
	const inet, inet6, stream, datagram = 2, 10, 1, 2
	tcpStates := procfs.Row(strings.Fields("NONE ESTABLISHED SYN_SENT SYN_RECV FIN_WAIT1 FIN_WAIT2 TIME_WAIT CLOSE CLOSE_WAIT LAST_ACK LISTEN CLOSING"))
	held := map[string]int{}
	for _, fd := range fds {
		held[p.target(fd)] = fd
	}
	list := value.NewList()
	for _, table := range []string{"net/tcp", "net/udp"} {
		sockets, _ := procfs.Sockets(p.file(table))
		for _, s := range sockets {
			family, kind, state := inet, stream, tcpStates.Word(s.State)
			if s.Local.Addr().Is6() {
				family = inet6
			}
			if table == "net/udp" {
				kind, state = datagram, "NONE"
			}
			if fd, ok := held["socket:["+s.Inode+"]"]; ok {
				list.Append(value.ListOf(fd, family, kind, endpoint(s.Local), endpoint(s.Remote), state))
			}
		}
	}
	return list
}

func endpoint(end netip.AddrPort) value.Value {
	if end.Port() == 0 {
		return value.NewList()
	}
	return value.ListOf(end.Addr().String(), int(end.Port()))
}
