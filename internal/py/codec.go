package py

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"pinch/internal/value"
)

// codecArgs reads the arguments of encode and decode, and returns the codec's usual name.
func codecArgs(c call) (codec, onError string, err error) {
	codec, onError = "utf-8", "strict"
	if err := c.unpack("encoding?", &codec, "errors?", &onError); err != nil {
		return "", "", err
	}
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(codec)) {
	case "utf8", "u8":
		return "utf-8", onError, nil
	case "ascii", "usascii":
		return "ascii", onError, nil
	case "latin1", "latin", "l1", "iso88591":
		return "latin-1", onError, nil
	case "utf16le":
		return "utf-16-le", onError, nil
	case "utf16be":
		return "utf-16-be", onError, nil
	case "unicodeescape":
		return "unicode-escape", onError, nil
	}
	return "", "", Errorf("LookupError", "unknown encoding: %s", codec)
}

func strEncode(s string, c call) (value.Value, error) {
	codec, onError, err := codecArgs(c)
	switch codec {
	case "", "utf-8":
		return value.Bytes(s), err
	case "unicode-escape":
		return value.Bytes(escapeNonASCII(strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(s))), nil
	case "utf-16-le", "utf-16-be":
		data, err := binary.Append(nil, byteOrder(codec), utf16.Encode([]rune(s)))
		return value.Bytes(data), err
	case "ascii":
		return encodeNarrow(s, codec, 128, onError)
	}
	return encodeNarrow(s, codec, 256, onError)
}

func byteOrder(codec string) binary.ByteOrder {
	if codec == "utf-16-be" {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func encodeNarrow(s, codec string, limit rune, onError string) (value.Value, error) {
	var data []byte
	for i, r := range []rune(s) {
		switch {
		case r < limit:
			data = append(data, byte(r))
		case onError == "replace":
			data = append(data, '?')
		case onError == "backslashreplace":
			data = append(data, escapeRune(r)...)
		case onError == "xmlcharrefreplace":
			data = fmt.Appendf(data, "&#%d;", r)
		case onError != "ignore":
			return nil, Errorf("UnicodeEncodeError", "'%s' codec can't encode character '%s' in position %d: ordinal not in range(%d)",
				codec, escapeRune(r), i, limit)
		}
	}
	return value.Bytes(data), nil
}

func bytesDecode(data value.Bytes, c call) (value.Value, error) {
	codec, onError, err := codecArgs(c)
	switch codec {
	case "":
		return nil, err
	case "utf-8", "ascii":
		return decodeChecked(string(data), codec, onError)
	case "utf-16-le", "utf-16-be":
		if len(data)%2 == 1 {
			return nil, Errorf("UnicodeDecodeError", "'%s' codec can't decode the last byte: truncated data", codec)
		}
		units := make([]uint16, len(data)/2)
		_, err := binary.Decode([]byte(data), byteOrder(codec), units)
		return value.Str(utf16.Decode(units)), err
	}
	runes := make([]rune, len(data))
	for i := range runes {
		runes[i] = rune(data[i])
	}
	if codec == "latin-1" {
		return value.Str(runes), nil
	}
	text, err := Unescape(string(runes))
	return value.Str(text), err
}

func decodeChecked(data, codec, onError string) (value.Value, error) {
	var b strings.Builder
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRuneInString(data[i:])
		if r < utf8.RuneSelf || size > 1 && codec == "utf-8" {
			b.WriteRune(r)
			i += size
			continue
		}
		switch onError {
		case "ignore":
		case "replace":
			b.WriteRune(utf8.RuneError)
		case "backslashreplace":
			b.WriteString(escapeRune(rune(data[i])))
		default:
			return nil, Errorf("UnicodeDecodeError", "'%s' codec can't decode byte %#x in position %d: %s", codec, data[i], i, whyInvalid(codec, data[i:]))
		}
		i++
	}
	return value.Str(b.String()), nil
}

func whyInvalid(codec, data string) string {
	switch {
	case codec == "ascii":
		return "ordinal not in range(128)"
	case data[0] < 0xc2 || data[0] > 0xf4:
		return "invalid start byte"
	case !utf8.FullRuneInString(data):
		return "unexpected end of data"
	}
	return "invalid continuation byte"
}

func escapeRune(r rune) string {
	switch {
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

func escapeNonASCII(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r < utf8.RuneSelf {
			b.WriteRune(r)
		} else {
			b.WriteString(escapeRune(r))
		}
	}
	return b.String()
}

// Unescape resolves the backslash escapes of a string literal. An unknown one stays as it is.
func Unescape(text string) (string, error) {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		if b.WriteString(before); !found {
			return b.String(), nil
		} else if rest == "" {
			return "", ValueError(`\ at end of string`)
		}
		resolved, size, err := unescapeOne(rest)
		if err != nil {
			return "", err
		}
		b.WriteString(resolved)
		text = rest[size:]
	}
}

// unescapeOne reads what follows a backslash, and returns its meaning and its length.
func unescapeOne(rest string) (string, int, error) {
	if i := strings.IndexByte(`\'"abfnrtv`, rest[0]); i >= 0 {
		return "\\'\"\a\b\f\n\r\t\v"[i : i+1], 1, nil
	}
	if i := strings.IndexByte("xuU", rest[0]); i >= 0 {
		digits := 2 << i
		code, err := strconv.ParseUint(rest[1:min(1+digits, len(rest))], 16, 32)
		if err != nil || len(rest) <= digits {
			return "", 0, ValueError(`truncated \%c%s escape`, rest[0], strings.Repeat("X", digits))
		} else if code > unicode.MaxRune {
			return "", 0, ValueError("illegal Unicode character")
		}
		return string(rune(code)), 1 + digits, nil
	}
	head := rest[:min(3, len(rest))]
	if size := len(head) - len(strings.TrimLeft(head, "01234567")); size > 0 {
		code, err := strconv.ParseUint(rest[:size], 8, 16)
		return string(rune(code)), size, err
	}
	switch {
	case rest[0] == '\n':
		return "", 1, nil
	case strings.HasPrefix(rest, "N{"):
		return "", 0, ValueError(`\N{...} escapes are not supported; write the character or its \u escape`)
	case rest[0] == 'N':
		return "", 0, ValueError(`malformed \N character escape`)
	}
	return `\`, 0, nil
}
