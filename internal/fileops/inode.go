package fileops

import "time"

// Inode holds the fields of stat(2) that fs.FileInfo lacks.
type Inode struct {
	Number, Links     uint64
	Mode              uint32 // with the bits of the type
	Major, Minor      uint32 // of a device
	Accessed, Changed time.Time
}

// NodeName returns Salt's name for a kind of node that MakeNode takes, or "".
func NodeName(kind string) string {
	switch kind {
	case "c":
		return "Character device"
	case "b":
		return "Block device"
	case "p":
		return "Fifo pipe"
	}
	return ""
}
