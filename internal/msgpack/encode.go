// Package msgpack packs Python's values into the bytes that Salt's msgpack gives, and unpacks them.
package msgpack

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	lib "github.com/vmihailenco/msgpack/v5"

	"pinch/internal/value"
)

const (
	// maxSize bounds packed data, since aliases can make a small value pack into an endless one.
	maxSize = 512 << 20
	// maxDepth is Python's limit for packing. It also ends a value that contains itself.
	maxDepth = 511
	// pipeSize is what a pipe takes before its writer has to wait.
	pipeSize = 64 << 10

	extDateTime    = 78
	extConstant    = 79
	dateTimeLayout = "20060102T15:04:05.000000"
)

var (
	errTooDeep  = fmt.Errorf("msgpack: data is nested more than %d levels deep, or contains itself", maxDepth)
	errTooLarge = fmt.Errorf("msgpack: data is larger than %d MiB", maxSize>>20)
)

// Marshal packs v as Python does with use_bin_type, so text and bytes stay apart.
// As in Salt, tuples and sets become arrays, and integers beyond 64 bits become decimal text.
func Marshal(v value.Value) ([]byte, error) { return marshal(v, false) }

// MarshalForMaster packs v into the bytes that a master gets when it unpacks them and packs them again,
// which is how it checks a signature. Bytes that are valid UTF-8 become text, and a key that the master
// could not unpack becomes its repr.
func MarshalForMaster(v value.Value) ([]byte, error) { return marshal(v, true) }

// Write is Marshal into w, without holding all the bytes at once. After an error, w may have some of them.
func Write(w io.Writer, v value.Value) error {
	buffered := bufio.NewWriterSize(w, pipeSize)
	if err := write(buffered, v, false); err != nil {
		return err
	}
	return buffered.Flush()
}

func marshal(v value.Value, forMaster bool) ([]byte, error) {
	var packed bytes.Buffer
	if err := write(&packed, v, forMaster); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}

func write(to buffer, v value.Value, forMaster bool) error {
	e := &encoder{out: boundedWriter{to: to}, forMaster: forMaster}
	e.lib = lib.NewEncoder(&e.out)
	return e.encode(v, 0)
}

type buffer interface {
	io.Writer
	io.ByteWriter
	io.StringWriter
}

// boundedWriter fails rather than pass on more than maxSize bytes.
type boundedWriter struct {
	to   buffer
	size int
}

func (w *boundedWriter) Write(data []byte) (int, error) {
	if w.size += len(data); w.size > maxSize {
		return 0, errTooLarge
	}
	return w.to.Write(data)
}

func (w *boundedWriter) WriteByte(b byte) error {
	if w.size++; w.size > maxSize {
		return errTooLarge
	}
	return w.to.WriteByte(b)
}

func (w *boundedWriter) WriteString(text string) (int, error) {
	if w.size += len(text); w.size > maxSize {
		return 0, errTooLarge
	}
	return w.to.WriteString(text)
}

type encoder struct {
	out       boundedWriter
	lib       *lib.Encoder
	forMaster bool
}

func (e *encoder) encode(v value.Value, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	switch v := v.(type) {
	case nil, value.NoneType:
		return e.lib.EncodeNil()
	case value.Bool:
		return e.lib.EncodeBool(bool(v))
	case value.Int:
		return e.lib.EncodeInt(int64(v))
	case value.BigInt:
		if v.IsUint64() {
			return e.lib.EncodeUint(v.Uint64())
		}
		return e.lib.EncodeString(v.String())
	case value.Float:
		return e.lib.EncodeFloat64(float64(v))
	case value.Str:
		return e.text(string(v), utf8.ValidString(string(v)))
	case value.Bytes:
		return e.text(string(v), e.forMaster && utf8.ValidString(string(v)))
	case value.DateTime:
		text := v.Format(dateTimeLayout)
		if err := e.lib.EncodeExtHeader(extDateTime, len(text)); err != nil {
			return err
		}
		_, err := e.out.WriteString(text)
		return err
	case value.Tuple:
		return e.array(v, depth)
	case *value.List:
		return e.array(v.Items, depth)
	case *value.Set:
		return e.array(v.Members(), depth)
	case *value.Dict:
		return e.dict(v, depth)
	}
	return errors.New("can not serialize '" + v.TypeName() + "' object")
}

func (e *encoder) text(text string, asText bool) error {
	if asText {
		return e.lib.EncodeString(text)
	}
	if err := e.lib.EncodeBytesLen(len(text)); err != nil {
		return err
	}
	_, err := e.out.WriteString(text)
	return err
}

func (e *encoder) array(items []value.Value, depth int) error {
	if err := e.lib.EncodeArrayLen(len(items)); err != nil {
		return err
	}
	for _, item := range items {
		if err := e.encode(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) dict(d *value.Dict, depth int) error {
	if err := e.lib.EncodeMapLen(d.Len()); err != nil {
		return err
	}
	for key, item := range d.All() {
		if _, isTuple := key.(value.Tuple); isTuple && e.forMaster {
			key = value.Str(value.Repr(key))
		}
		if err := e.encode(key, depth+1); err != nil {
			return err
		}
		if err := e.encode(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}
