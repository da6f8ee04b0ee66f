package pyre

import (
	"fmt"
	"strings"

	"pinch/internal/value"
)

// Flags are the flags of Python's re, with the same numbers.
type Flags int

// The flags. Bytes is not one of Python's: it stands for a pattern of type bytes, for which each byte of the
// pattern and of the text is one character, and only ASCII has letters, digits, spaces and case.
const (
	IgnoreCase Flags = 2
	Locale     Flags = 4
	Multiline  Flags = 8
	DotAll     Flags = 16
	Unicode    Flags = 32
	Verbose    Flags = 64
	ASCII      Flags = 256
	Bytes      Flags = 1 << 30
)

// flagNamed returns the flag that re has under a name such as "I" or "multiline".
func flagNamed(name string) (Flags, bool) {
	switch strings.ToUpper(name) {
	case "I", "IGNORECASE":
		return IgnoreCase, true
	case "L", "LOCALE":
		return Locale, true
	case "M", "MULTILINE":
		return Multiline, true
	case "S", "DOTALL":
		return DotAll, true
	case "U", "UNICODE":
		return Unicode, true
	case "X", "VERBOSE":
		return Verbose, true
	case "A", "ASCII":
		return ASCII, true
	case "NOFLAG":
		return 0, true
	}
	return 0, false
}

// FlagsOf reads flags given as a number, a name, or a list of either. None is no flags.
func FlagsOf(v value.Value) (Flags, error) {
	var flags Flags
	for _, item := range value.Listify(v) {
		if n, ok := value.AsInt(item); ok {
			flags |= Flags(n) &^ Bytes
		} else if flag, ok := flagNamed(value.String(item)); ok {
			flags |= flag
		} else {
			return 0, fmt.Errorf("Invalid re flag given: %s", value.String(item))
		}
	}
	return flags, nil
}

func (f Flags) asciiOnly() bool { return f&(ASCII|Bytes) != 0 }
