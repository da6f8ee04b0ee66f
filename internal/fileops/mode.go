package fileops

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Mode is a file mode as Salt writes it, such as "0644". The empty Mode is none.
type Mode string

// ModeOf reads a mode argument. A number stands for its digits, so 644 is "0644".
func ModeOf(v value.Value) Mode {
	if value.IsNone(v) || v == value.Str("") || v == value.False {
		return ""
	}
	digits := strings.TrimLeft(strings.Trim(strings.ReplaceAll(value.String(v), "0o", "0"), `"'`), "0")
	return Mode(strings.Repeat("0", max(0, 4-len(digits))) + digits)
}

// ModeFrom returns the mode of a file.
func ModeFrom(mode fs.FileMode) Mode { return Mode(fmt.Sprintf("%04o", host.ModeBits(mode))) }

// Bits returns the mode as package os takes it, or an error if it is not one. No mode is 0.
func (m Mode) Bits() (fs.FileMode, error) {
	bits, err := strconv.ParseUint("0"+string(m), 8, 12)
	if err != nil {
		return 0, module.Errorf("Failed to change mode to %s", m)
	}
	return host.FileMode(uint32(bits)), nil
}

// Value returns the mode as text, or None.
func (m Mode) Value() value.Value { return value.StrOrNone(string(m)) }

// ForFolders derives the mode of the folders that are made for a file: whoever may use the file may enter them.
func (m Mode) ForFolders() Mode {
	if m == "" {
		return ""
	}
	digits := []byte(m[len(m)-3:])
	for i, digit := range digits {
		if digit != '0' {
			digits[i] |= 1
		}
	}
	return "0" + Mode(digits)
}
