//go:build windows

package winreg

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/sys/windows/registry"

	"pinch/internal/module"
	"pinch/internal/value"
)

// typeNames is indexed by type.
func typeNames() []string {
	return []string{
		"REG_NONE", "REG_SZ", "REG_EXPAND_SZ", "REG_BINARY", "REG_DWORD", "REG_DWORD_BIG_ENDIAN", "REG_LINK", "REG_MULTI_SZ",
		"REG_RESOURCE_LIST", "REG_FULL_RESOURCE_DESCRIPTOR", "REG_RESOURCE_REQUIREMENTS_LIST", "REG_QWORD",
	}
}

// TypeName returns a name such as REG_SZ.
func (e Entry) TypeName() string {
	if names := typeNames(); int(e.Type) < len(names) {
		return names[e.Type]
	}
	return fmt.Sprintf("0x%x", e.Type)
}

// Data returns text, a list of texts, a number or bytes, by the type.
func (e Entry) Data() value.Value {
	switch {
	case e.Type == registry.SZ || e.Type == registry.EXPAND_SZ:
		return value.Str(e.Text())
	case e.Type == registry.MULTI_SZ:
		if all := strings.TrimRight(fromUTF16(e.Raw), "\x00"); all != "" {
			return value.Of(strings.Split(all, "\x00"))
		}
		return value.NewList()
	case e.Type == registry.DWORD && len(e.Raw) == 4:
		return value.Int(binary.LittleEndian.Uint32(e.Raw))
	case e.Type == registry.QWORD && len(e.Raw) == 8:
		return value.FromBig(new(big.Int).SetUint64(binary.LittleEndian.Uint64(e.Raw)))
	}
	return value.Bytes(e.Raw)
}

// Text reads the value as one string, in which nothing is expanded.
func (e Entry) Text() string {
	text, _, _ := strings.Cut(fromUTF16(e.Raw), "\x00")
	return text
}

// TextEntry makes a value of the type REG_SZ or REG_EXPAND_SZ.
func TextEntry(name string, kind uint32, text string) Entry {
	return Entry{name, kind, toUTF16(text + "\x00")}
}

// NewEntry converts data to the named type.
func NewEntry(name, typeName string, data value.Value) (e Entry, err error) {
	kind := slices.Index(typeNames(), typeName)
	e = Entry{Name: name, Type: uint32(kind)}
	switch kind {
	case registry.SZ, registry.EXPAND_SZ:
		var text string
		text, err = scalar(data)
		e.Raw = toUTF16(text + "\x00")
	case registry.MULTI_SZ:
		e.Raw, err = multiString(data)
	case registry.DWORD:
		e.Raw, err = number(data, 4)
	case registry.QWORD:
		e.Raw, err = number(data, 8)
	case registry.BINARY, registry.NONE:
		raw, ok := value.AsText(data)
		if e.Raw = []byte(raw); !ok && !value.IsNone(data) {
			err = fmt.Errorf("must be a string or bytes, not %s", data.TypeName())
		}
	default:
		return e, module.Invalidf("Invalid vtype: %s", typeName)
	}
	if err != nil {
		return e, module.Invalidf("The vdata of a %s %w", typeName, err)
	}
	return e, nil
}

func scalar(data value.Value) (string, error) {
	switch data.(type) {
	case nil, value.NoneType:
		return "", nil
	case *value.List, *value.Dict, value.Tuple:
		return "", fmt.Errorf("must be a string, not %s", data.TypeName())
	}
	if text, ok := value.AsText(data); ok {
		return text, nil
	}
	return value.String(data), nil
}

func multiString(data value.Value) ([]byte, error) {
	var all strings.Builder
	for _, item := range value.Listify(data) {
		text, err := scalar(item)
		if err != nil {
			return nil, fmt.Errorf("must be a list of strings, and has a %s", item.TypeName())
		}
		all.WriteString(text + "\x00")
	}
	return toUTF16(all.String() + "\x00"), nil
}

// number stores a negative number as its two's complement.
func number(data value.Value, size int) ([]byte, error) {
	n, ok := value.AsBig(data)
	if text, isText := data.(value.Str); isText {
		n, ok = new(big.Int).SetString(strings.TrimSpace(string(text)), 10)
	}
	limit := new(big.Int).Lsh(big.NewInt(1), uint(8*size))
	if lowest := new(big.Int).Quo(limit, big.NewInt(-2)); !ok || n.Cmp(limit) >= 0 || n.Cmp(lowest) < 0 {
		return nil, fmt.Errorf("must be an integer that fits in %d bits", 8*size)
	}
	return binary.LittleEndian.AppendUint64(nil, new(big.Int).Mod(n, limit).Uint64())[:size], nil
}

func toUTF16(text string) []byte {
	var raw []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = binary.LittleEndian.AppendUint16(raw, unit)
	}
	return raw
}

func fromUTF16(raw []byte) string {
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}
