package systool

import (
	"strings"

	"pinch/internal/value"
)

// Unescape reads the octal escapes, such as \040, in which the kernel and getfacl write odd bytes of a name.
func Unescape(name string) string {
	var plain strings.Builder
	for i := 0; i < len(name); i++ {
		if name[i] == '\\' && i+3 < len(name) && strings.Trim(name[i+1:i+4], "01234567") == "" {
			plain.WriteByte((name[i+1]-'0')<<6 | (name[i+2]-'0')<<3 | (name[i+3] - '0'))
			i += 3
			continue
		}
		plain.WriteByte(name[i])
	}
	return plain.String()
}

// EscapeBlanks writes a name as fstab and the kernel's tables do. A blank may already have a backslash before it.
func EscapeBlanks(name string) string {
	return strings.NewReplacer(`\ `, `\040`, " ", `\040`, "\t", `\011`, "\n", `\012`).Replace(name)
}

// MountOptions reads options that are given as a list, or as text with commas.
func MountOptions(options value.Value) []string {
	if text, ok := options.(value.Str); ok && text != "" {
		return strings.Split(string(text), ",")
	}
	if !value.Truth(options) {
		return nil
	}
	return value.Strings(options)
}
