package py

import (
	"encoding/hex"
	"strings"

	"pinch/internal/value"
)

// Bytes share the methods of str. On the way in, each byte that would mean something to a str method but means nothing
// to a bytes method moves to this block of private characters, and on the way out it moves back.
const disguise = 0xf700

func disguised(data string) string {
	var b strings.Builder
	for _, c := range []byte(data) {
		if c >= 0x80 || c >= 0x1c && c <= 0x1f {
			b.WriteRune(disguise + rune(c))
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// intoStr turns the arguments of a bytes method into those of a str method, down to some levels of lists and tuples.
func intoStr(v value.Value, levels int) (value.Value, error) {
	switch v := Base(v).(type) {
	case value.Bytes:
		return value.Str(disguised(string(v))), nil
	case value.Str:
		return nil, TypeError("a bytes-like object is required, not 'str'")
	}
	items, ok := value.Items(v)
	if !ok || levels == 0 {
		return v, nil
	}
	converted := make([]value.Value, len(items))
	for i, item := range items {
		var err error
		if converted[i], err = intoStr(item, levels-1); err != nil {
			return nil, err
		}
	}
	return itemsLike(v, converted), nil
}

// fromStr turns the result of a str method into that of a bytes method.
func fromStr(v value.Value) value.Value {
	if text, ok := v.(value.Str); ok {
		data := make([]byte, 0, len(text))
		for _, r := range text {
			data = append(data, byte(r))
		}
		return value.Bytes(data)
	}
	items, _ := value.Items(v)
	for i, item := range items {
		items[i] = fromStr(item)
	}
	return v
}

func bytesMethod(name string) method[value.Bytes] {
	switch name {
	case "decode":
		return bytesDecode
	case "hex":
		return func(b value.Bytes, c call) (value.Value, error) {
			return value.Str(hex.EncodeToString([]byte(b))), c.unpack()
		}
	case "encode", "format", "format_map", "casefold", "translate", "maketrans",
		"isdecimal", "isnumeric", "isprintable", "isidentifier":
		return nil
	}
	code := strMethod(name)
	if code == nil {
		return nil
	}
	return func(b value.Bytes, c call) (value.Value, error) {
		args, err := intoStr(value.Tuple(c.Pos), 2)
		if err != nil {
			return nil, err
		}
		c.Pos = args.(value.Tuple)
		result, err := code(disguised(string(b)), c)
		return fromStr(result), err
	}
}

func percentBytes(format value.Bytes, args value.Value) (value.Value, error) {
	args, err := intoStr(args, 1)
	if err != nil {
		return nil, err
	}
	text, err := Formatter{}.Percent(disguised(string(format)), args)
	return fromStr(value.Str(text)), err
}

// bytesOrByte reads what is looked for in bytes.
func bytesOrByte(v value.Value) (string, error) {
	if data, ok := v.(value.Bytes); ok {
		return string(data), nil
	}
	n, ok := value.AsInt(v)
	if !ok {
		return "", TypeError("a bytes-like object is required, not '%s'", value.TypeName(v))
	} else if n < 0 || n > 255 {
		return "", ValueError("byte must be in range(0, 256)")
	}
	return string([]byte{byte(n)}), nil
}
