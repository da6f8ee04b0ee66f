package pybridge

import (
	"encoding/base64"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"pinch/internal/json"
	"pinch/internal/value"
)

// Messages are JSON. A value that JSON cannot hold is {tagKey: [tag, content]}, as in codec.py.
const (
	tagKey     = "\x00"
	timeLayout = "2006-01-02T15:04:05.000000"
	maxNesting = 200
)

func encode(message *value.Dict) ([]byte, error) {
	var e encoder
	plain := e.tagged(message, 0)
	if e.err != nil {
		return nil, e.err
	}
	text, err := json.Dump(plain, json.Options{})
	return []byte(text + "\n"), err
}

type encoder struct{ err error }

func tag(name string, content any) value.Value {
	return value.DictOf(tagKey, value.ListOf(name, content))
}

func (e *encoder) tagged(v value.Value, depth int) value.Value {
	if depth > maxNesting {
		e.err = errors.New("data that holds itself or is nested too deeply cannot be passed to Python")
	}
	if e.err != nil {
		return value.None
	}
	switch v := value.OrNone(v).(type) {
	case value.NoneType, value.Bool, value.Int, value.BigInt, value.Float:
		return v
	case value.Str:
		if utf8.ValidString(string(v)) {
			return v
		}
		return tag("text", base64.StdEncoding.EncodeToString([]byte(v)))
	case value.Bytes:
		return tag("bytes", base64.StdEncoding.EncodeToString([]byte(v)))
	case value.DateTime:
		return tag("time", v.Format(timeLayout))
	case *value.List:
		return e.list(v.Items, depth)
	case value.Tuple:
		return tag("tuple", e.list(v, depth))
	case *value.Set:
		return tag("set", e.list(v.Members(), depth))
	case *value.Dict:
		return e.dict(v, depth)
	}
	e.err = fmt.Errorf("a %s cannot be passed to Python", v.TypeName())
	return value.None
}

func (e *encoder) list(items []value.Value, depth int) *value.List {
	list := value.NewList()
	for _, item := range items {
		list.Append(e.tagged(item, depth+1))
	}
	return list
}

func (e *encoder) dict(d *value.Dict, depth int) value.Value {
	var flat []value.Value
	plainKeys := true
	for key, item := range d.All() {
		text, isText := key.(value.Str)
		plainKeys = plainKeys && isText && text != tagKey && utf8.ValidString(string(text))
		flat = append(flat, key, item)
	}
	pairs := e.list(flat, depth)
	if !plainKeys || e.err != nil {
		return tag("dict", pairs)
	}
	plain := value.NewDict()
	for i := 0; i < len(flat); i += 2 {
		plain.Store(flat[i], pairs.Items[i+1])
	}
	return plain
}

func decode(line string) (*value.Dict, error) {
	parsed, err := json.Load(line)
	if err == nil {
		parsed, err = untagged(parsed)
	}
	message, ok := parsed.(*value.Dict)
	if err == nil && !ok {
		err = errors.New("it is not a dictionary")
	}
	return message, err
}

// untagged changes v in place where it can.
func untagged(v value.Value) (_ value.Value, err error) {
	switch v := v.(type) {
	case *value.List:
		for i := 0; i < len(v.Items) && err == nil; i++ {
			v.Items[i], err = untagged(v.Items[i])
		}
	case *value.Dict:
		for key, item := range v.All() {
			if item, err = untagged(item); err != nil {
				return nil, err
			}
			v.Store(key, item)
		}
		if pair, _ := value.Items(v.Get(tagKey)); len(pair) == 2 {
			return fromTag(value.String(pair[0]), pair[1])
		}
	}
	return v, err
}

func fromTag(name string, content value.Value) (_ value.Value, err error) {
	items, _ := value.Items(content)
	switch name {
	case "text", "bytes":
		data, err := base64.StdEncoding.DecodeString(value.String(content))
		if name == "text" {
			return value.Str(data), err
		}
		return value.Bytes(data), err
	case "time":
		moment, err := time.Parse(timeLayout, value.String(content))
		return value.DateTime{Time: moment}, err
	case "set":
		set := &value.Set{}
		for _, item := range items {
			err = errors.Join(err, set.Add(item))
		}
		return set, err
	case "dict":
		d := value.NewDict()
		for i := 0; i+1 < len(items); i += 2 {
			err = errors.Join(err, d.Put(items[i], items[i+1]))
		}
		return d, err
	}
	return value.Tuple(items), nil
}
