// Package textenc reads the text of config files and templates, whatever editor saved them.
package textenc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Error says where a file stops being text.
type Error struct {
	Name  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s, line %d: %s", e.Name, e.Line, e.Cause) }

// Decode returns data as UTF-8 without a byte order mark. UTF-16 is known by its mark.
// A byte that is not UTF-8 is an error, since any of a dozen code pages could be meant. Name is for the error.
func Decode(name string, data []byte) (string, error) {
	text, err := DecodeLoosely(name, data)
	if err != nil {
		return "", err
	}
	return text, Check(name, text)
}

// DecodeLoosely is Decode, but keeps the bytes that are not UTF-8, for a caller that may yet drop them with a comment.
func DecodeLoosely(name string, data []byte) (string, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return "", &Error{name, 1, "the file is in UTF-32; save it as UTF-8"}
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return fromUTF16(name, data[2:], binary.LittleEndian)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return fromUTF16(name, data[2:], binary.BigEndian)
	case len(data) >= 4 && (data[0] == 0) != (data[1] == 0) && (data[0] == 0) == (data[2] == 0) && (data[1] == 0) == (data[3] == 0):
		return "", &Error{name, 1, "the file looks like UTF-16 without a byte order mark; save it as UTF-8"}
	}
	return strings.TrimPrefix(string(data), "\ufeff"), nil
}

// Check returns an *Error for the first byte of text that is not UTF-8.
func Check(name, text string) error {
	at := FirstInvalid(text)
	if at < 0 {
		return nil
	}
	return &Error{name, 1 + strings.Count(text[:at], "\n"), InvalidByte(text[at])}
}

// InvalidByte words the fault of a byte that is not UTF-8.
func InvalidByte(b byte) string {
	return fmt.Sprintf("byte 0x%02x is not valid UTF-8; save the file as UTF-8", b)
}

// FirstInvalid returns the offset of the first byte that is not UTF-8, or -1.
func FirstInvalid(text string) int {
	if utf8.ValidString(text) {
		return -1
	}
	for at, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[at:], string(utf8.RuneError)) {
			return at
		}
	}
	return -1
}

func fromUTF16(name string, data []byte, order binary.ByteOrder) (string, error) {
	var text strings.Builder
	fail := func(cause string) (string, error) {
		return "", &Error{name, 1 + strings.Count(text.String(), "\n"), cause}
	}
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return fail("the UTF-16 text ends in the middle of a character")
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return fail("the UTF-16 text has half of a surrogate pair")
			}
			data = data[2:]
		}
		text.WriteRune(r)
	}
	if len(data) > 0 {
		return fail("the UTF-16 text ends in the middle of a character")
	}
	return text.String(), nil
}
