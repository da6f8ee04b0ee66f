package msgpack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"time"
	"unicode/utf8"

	lib "github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"pinch/internal/value"
)

const (
	// maxUntrustedValues is far more than any envelope of Salt's holds.
	maxUntrustedValues = 1000
	// maxReserved is how many items get room on the word of a length alone.
	maxReserved = 64
)

var errTruncated = errors.New("msgpack: data ends early")

// Unmarshal unpacks exactly one value. A string that is not UTF-8 becomes bytes, since masters send both as strings.
// No length in the data is trusted, so memory stays in proportion to its size.
func Unmarshal(data []byte) (value.Value, error) { return unmarshal(data, math.MaxInt) }

// UnmarshalUntrusted is Unmarshal for an envelope that anybody could have sent. It takes only a few values, since one
// byte of data can stand for a hundred of memory.
func UnmarshalUntrusted(data []byte) (value.Value, error) { return unmarshal(data, maxUntrustedValues) }

// UnmarshalUntrustedDict is UnmarshalUntrusted for data that must hold a map.
func UnmarshalUntrustedDict(data []byte) (*value.Dict, error) {
	return asDict(UnmarshalUntrusted(data))
}

func unmarshal(data []byte, maxValues int) (value.Value, error) {
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	d := &decoder{data: data, rest: bytes.NewReader(data), valuesLeft: maxValues}
	d.lib = lib.NewDecoder(d.rest)
	v, err := d.decode(0)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errTruncated
	case err != nil:
		return nil, err
	case d.rest.Len() > 0:
		return nil, fmt.Errorf("msgpack: %d bytes follow the value", d.rest.Len())
	}
	return v, nil
}

// UnmarshalDict is Unmarshal for data that must hold a map.
func UnmarshalDict(data []byte) (*value.Dict, error) { return asDict(Unmarshal(data)) }

func asDict(v value.Value, err error) (*value.Dict, error) {
	if err != nil {
		return nil, err
	}
	d, ok := v.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("msgpack: expected a map, not %s", v.TypeName())
	}
	return d, nil
}

type decoder struct {
	data []byte
	rest *bytes.Reader // lib reads straight from it, without a buffer of its own
	lib  *lib.Decoder

	valuesLeft int
}

func (d *decoder) decode(depth int) (value.Value, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	if d.valuesLeft--; d.valuesLeft < 0 {
		return nil, fmt.Errorf("msgpack: an envelope holds more than the limit of %d values", maxUntrustedValues)
	}
	code, err := d.lib.PeekCode()
	switch {
	case err != nil:
		return nil, err
	case code == msgpcode.Nil:
		return value.None, d.lib.DecodeNil()
	case code == msgpcode.True, code == msgpcode.False:
		b, err := d.lib.DecodeBool()
		return value.Bool(b), err
	case code == msgpcode.Float, code == msgpcode.Double:
		f, err := d.lib.DecodeFloat64()
		return value.Float(f), err
	case code == msgpcode.Uint64:
		n, err := d.lib.DecodeUint64()
		if n > math.MaxInt64 {
			return value.FromBig(new(big.Int).SetUint64(n)), err
		}
		return value.Int(n), err
	case msgpcode.IsString(code), msgpcode.IsBin(code):
		return d.text(msgpcode.IsString(code))
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		return d.list(depth)
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		return d.dict(depth)
	case msgpcode.IsExt(code):
		return d.ext(depth)
	}
	n, err := d.lib.DecodeInt64()
	return value.Int(n), err
}

// take returns the next n bytes without copying them.
func (d *decoder) take(n int) ([]byte, error) {
	if n < 0 || n > d.rest.Len() {
		return nil, errTruncated
	}
	start := len(d.data) - d.rest.Len()
	_, err := d.rest.Seek(int64(n), io.SeekCurrent)
	return d.data[start : start+n], err
}

func (d *decoder) text(isString bool) (value.Value, error) {
	n, err := d.lib.DecodeBytesLen()
	if err != nil {
		return nil, err
	}
	content, err := d.take(n)
	if isString && utf8.Valid(content) {
		return value.Str(content), err
	}
	return value.Bytes(content), err
}

func (d *decoder) list(depth int) (value.Value, error) {
	n, err := d.lib.DecodeArrayLen()
	if err != nil {
		return nil, err
	}
	if n < 0 || n > d.rest.Len() {
		return nil, errTruncated
	}
	items := make([]value.Value, 0, min(n, maxReserved))
	for range n {
		item, err := d.decode(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return value.NewList(items...), nil
}

func (d *decoder) dict(depth int) (value.Value, error) {
	n, err := d.lib.DecodeMapLen()
	if err != nil {
		return nil, err
	}
	if n < 0 || n > d.rest.Len() {
		return nil, errTruncated
	}
	dict := value.NewDict()
	dict.Grow(min(n, maxReserved))
	for range n {
		key, err := d.decode(depth + 1)
		if err != nil {
			return nil, err
		}
		item, err := d.decode(depth + 1)
		if err != nil {
			return nil, err
		}
		if err := dict.Put(asKey(key), item); err != nil {
			return nil, fmt.Errorf("msgpack: %w", err)
		}
	}
	return dict, nil
}

// asKey turns an array in a key's place back into the tuple that it was.
func asKey(key value.Value) value.Value {
	list, ok := key.(*value.List)
	if !ok {
		return key
	}
	for i, item := range list.Items {
		list.Items[i] = asKey(item)
	}
	return value.Tuple(list.Items)
}

func (d *decoder) ext(depth int) (value.Value, error) {
	code, n, err := d.lib.DecodeExtHeader()
	if err != nil {
		return nil, err
	}
	if code == extConstant {
		return d.constant(n, depth)
	}
	content, err := d.take(n)
	if err != nil || code != extDateTime {
		return value.Bytes(content), err
	}
	// Python does not pad years before 1000, which its own parser then refuses too.
	when, err := time.Parse(dateTimeLayout, string(content))
	if err != nil {
		return nil, errors.New("msgpack: malformed datetime")
	}
	return value.DateTime{Time: when}, nil
}

// constant reads one of Salt's named constants, a packed [name, value], as its value.
func (d *decoder) constant(size, depth int) (value.Value, error) {
	before := d.rest.Len()
	pair, err := d.decode(depth + 1)
	if err != nil {
		return nil, err
	}
	items, _ := value.Items(pair)
	if len(items) != 2 || before-d.rest.Len() != size {
		return nil, errors.New("msgpack: malformed constant")
	}
	return items[1], nil
}
