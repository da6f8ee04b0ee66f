package daemon

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func residentBytes() (bytes int64, known bool) {
	statm, _ := os.ReadFile("/proc/self/statm")
	var size, pages int64
	_, err := fmt.Sscan(string(statm), &size, &pages)
	return pages * int64(os.Getpagesize()), err == nil
}

// unmapProgramPages leaves the program's code and constants to the page cache, from where they come back when needed.
// The kernel maps much more of them than was ever read.
func unmapProgramPages() {
	program, _ := os.Readlink("/proc/self/exe")
	smaps, _ := os.ReadFile("/proc/self/smaps")
	for _, m := range untouchedMappings(string(smaps), program) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED) // a refusal only costs memory
	}
}

type mapping struct{ start, end uintptr }

// untouchedMappings finds a file's read-only mappings that hold nothing but the file. One that the dynamic linker or a
// debugger has written to has anonymous pages, which would be lost.
func untouchedMappings(smaps, file string) []mapping {
	var found []mapping
	var current mapping
	readOnly := false
	for line := range strings.Lines(smaps) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &current.start, &current.end)
			readOnly = err == nil && !strings.Contains(fields[1], "w") && file != "" && strings.HasSuffix(line, " "+file+"\n")
		case fields[0] == "Anonymous:":
			readOnly = readOnly && fields[1] == "0"
		case fields[0] == "Swap:" && fields[1] == "0" && readOnly:
			found = append(found, current)
		}
	}
	return found
}
