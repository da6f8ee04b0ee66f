package textedit

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// codec is one of Python's text encodings.
type codec struct {
	name string
	mark bool // whether it starts a new text with a byte order mark
	// put appends a character, or reports that the encoding lacks it.
	put func(out []byte, char rune) ([]byte, bool)
	// decode is nil for UTF-8 and ASCII, whose bytes are edited as they are.
	decode func(data []byte) string
}

const byteOrderMark = '\uFEFF'

func codecNamed(name string) (*codec, error) {
	var c codec
	switch key := squash(name); key {
	case "utf8", "utf8sig":
		c = codec{mark: key == "utf8sig", put: func(out []byte, char rune) ([]byte, bool) { return utf8.AppendRune(out, char), true }}
	case "ascii", "usascii":
		c.put = func(out []byte, char rune) ([]byte, bool) { return append(out, byte(char)), char < utf8.RuneSelf }
	case "utf16", "utf16le":
		c = wideCodec16(binary.LittleEndian, key == "utf16")
	case "utf16be":
		c = wideCodec16(binary.BigEndian, false)
	case "utf32", "utf32le":
		c = wideCodec32(binary.LittleEndian, key == "utf32")
	case "utf32be":
		c = wideCodec32(binary.BigEndian, false)
	default:
		page := codePage(key)
		if page == nil {
			return nil, fmt.Errorf("unknown encoding: %s", name)
		}
		c = pageCodec(page)
	}
	c.name = name
	return &c, nil
}

// squash reduces the spellings of an encoding's name to one.
func squash(name string) string {
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	return strings.NewReplacer("ibmcodepage", "cp", "windowscodepage", "cp", "windows", "cp",
		"latin1", "iso88591", "latin2", "iso88592", "latin9", "iso885915", "macroman", "macintosh").Replace(plain)
}

func codePage(key string) *charmap.Charmap {
	for _, known := range charmap.All {
		if page, ok := known.(*charmap.Charmap); ok && squash(page.String()) == key {
			return page
		}
	}
	return nil
}

func pageCodec(page *charmap.Charmap) codec {
	return codec{
		put: func(out []byte, char rune) ([]byte, bool) {
			b, ok := page.EncodeRune(char)
			return append(out, b), ok
		},
		decode: func(data []byte) string {
			var text strings.Builder
			for _, b := range data {
				text.WriteRune(page.DecodeByte(b))
			}
			return text.String()
		},
	}
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func wideCodec16(order byteOrder, mark bool) codec {
	return codec{
		mark: mark,
		put: func(out []byte, char rune) ([]byte, bool) {
			for _, unit := range utf16.AppendRune(make([]uint16, 0, 2), char) {
				out = order.AppendUint16(out, unit)
			}
			return out, true
		},
		decode: func(data []byte) string {
			units := make([]uint16, len(data)/2)
			for i := range units {
				units[i] = order.Uint16(data[2*i:])
			}
			return string(utf16.Decode(units))
		},
	}
}

func wideCodec32(order byteOrder, mark bool) codec {
	return codec{
		mark: mark,
		put:  func(out []byte, char rune) ([]byte, bool) { return order.AppendUint32(out, uint32(char)), true },
		decode: func(data []byte) string {
			chars := make([]rune, len(data)/4)
			for i := range chars {
				chars[i] = rune(order.Uint32(data[4*i:]))
			}
			return string(chars)
		},
	}
}

// Encode is Python's text.encode(encoding, errors).
func Encode(text, encoding, errors string) ([]byte, error) {
	c, err := codecNamed(encoding)
	if err != nil {
		return nil, err
	}
	if c.mark {
		text = string(byteOrderMark) + text
	}
	return c.encode(text, errors)
}

func (c *codec) encode(text, errors string) ([]byte, error) {
	out := make([]byte, 0, len(text))
	for position, char := range []rune(text) {
		if longer, ok := c.put(out, char); ok {
			out = longer
			continue
		}
		switch errors {
		case "ignore":
		case "replace":
			out = append(out, '?')
		case "xmlcharrefreplace":
			out = fmt.Appendf(out, "&#%d;", char)
		case "backslashreplace":
			out = append(out, backslashed(char)...)
		default:
			return nil, fmt.Errorf("'%s' codec can't encode character '%s' in position %d", c.name, backslashed(char), position)
		}
	}
	return out, nil
}

func backslashed(char rune) string {
	switch {
	case char <= 0xFF:
		return fmt.Sprintf(`\x%02x`, char)
	case char <= 0xFFFF:
		return fmt.Sprintf(`\u%04x`, char)
	}
	return fmt.Sprintf(`\U%08x`, char)
}
