package environstate

import (
	"pinch/internal/value"
	"pinch/internal/winreg"
)

// stored returns what the registry has for a variable, or None, and whether that counts.
func stored(name string, permanent value.Value) (content value.Value, counts bool) {
	if entry, err := winreg.Environment(permanent == value.Str("HKLM")).Read(name); err == nil {
		return entry.Data(), value.Truth(permanent)
	}
	return value.None, value.Truth(permanent)
}
