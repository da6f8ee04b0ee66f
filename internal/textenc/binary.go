package textenc

import (
	"bytes"
	"unicode/utf8"

	"pinch/internal/value"
)

// IsBinary is Salt's guess about the start of a file: it has a NUL, or over 30% of it is not text.
func IsBinary(start []byte) bool {
	if bytes.IndexByte(start, 0) >= 0 {
		return true
	}
	// The sample may end in the middle of a character.
	at := FirstInvalid(string(start))
	isUTF8 := at < 0 || !utf8.FullRune(start[at:])
	odd := 0
	for _, b := range start {
		isText := b >= ' ' && b < 0x7f || bytes.IndexByte([]byte("\n\r\t\f\b"), b) >= 0 || b >= 0x80 && isUTF8
		if !isText {
			odd++
		}
	}
	return odd*10 > len(start)*3
}

// StrOrBytes returns data as a str if it is UTF-8, and else as bytes.
func StrOrBytes(data string) value.Value {
	if utf8.ValidString(data) {
		return value.Str(data)
	}
	return value.Bytes(data)
}
