package cmdmod

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"pinch/internal/module"
)

// decoder returns how to read output in one of Python's encodings. What does not decode becomes U+FFFD.
func decoder(name string) (func(string) string, error) {
	var found encoding.Encoding
	switch key := encodingKey(name); key {
	case "", "utf8":
		return replaceInvalid, nil
	case "ascii", "usascii":
		return replaceNonASCII, nil
	case "latin1", "latin", "l1":
		found = charmap.ISO8859_1
	case "utf16":
		found = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16le":
		found = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		found = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		for _, candidate := range charmap.All {
			if encodingKey(fmt.Sprint(candidate)) == key {
				found = candidate
			}
		}
	}
	if found == nil {
		return nil, module.Invalidf("Pinch does not support the output_encoding '%s'", name)
	}
	return func(raw string) string {
		decoded, _ := found.NewDecoder().String(raw) // these decoders replace rather than fail
		return decoded
	}, nil
}

// encodingKey gives Python's and x/text's names for an encoding one spelling.
func encodingKey(name string) string {
	return strings.NewReplacer("ibm code page ", "cp", "windows code page ", "cp", "windows", "cp", "-", "", "_", "", " ", "").
		Replace(strings.ToLower(name))
}

// replaceInvalid puts U+FFFD for each bad byte, or for a character that breaks off, as Python does.
func replaceInvalid(raw string) string {
	if utf8.ValidString(raw) {
		return raw
	}
	var valid strings.Builder
	for raw != "" {
		c, size := utf8.DecodeRuneInString(raw)
		if c == utf8.RuneError && size == 1 {
			for size < len(raw) && !utf8.FullRuneInString(raw[:size+1]) {
				size++
			}
		}
		valid.WriteRune(c)
		raw = raw[size:]
	}
	return valid.String()
}

func replaceNonASCII(raw string) string {
	var valid strings.Builder
	for _, b := range []byte(raw) {
		if b < utf8.RuneSelf {
			valid.WriteByte(b)
		} else {
			valid.WriteRune(utf8.RuneError)
		}
	}
	return valid.String()
}
