package py

import (
	"pinch/internal/value"
)

// The limits on the size of one value. They keep a mistake from using up the host's memory.
const (
	MaxText    = 128 << 20 // bytes in a string
	MaxItems   = 4_000_000 // items in a container, counting those of the containers in it
	MaxNesting = 900       // containers within containers
	MaxDigits  = 4300      // in the text of an integer, as in Python
	maxIntBits = 1 << 20
)

// LimitError returns the refusal to pass a limit.
func LimitError(what string, limit int, unit string) error {
	return Errorf("LimitError", "%s exceeds the limit of %d %s", what, limit, unit)
}

// CheckText refuses a string of more than MaxText bytes.
func CheckText(size int) error {
	if size > MaxText {
		return LimitError("a string", MaxText, "bytes")
	}
	return nil
}

// CheckItems refuses a container of more than MaxItems items.
func CheckItems(count int) error {
	if count > MaxItems {
		return LimitError("a collection", MaxItems, "items")
	}
	return nil
}

// CheckWeight refuses a value that is too large or deep to print or copy. One that holds the same list many times
// over can be that while it takes little memory.
func CheckWeight(v value.Value) error {
	switch v.(type) {
	case value.Int, value.Str, value.Bool, value.NoneType, value.Float:
		return nil
	}
	var s scale
	return s.weigh(v, 0)
}

type scale struct {
	items, text int
	open        []value.Value // the lists and dicts being weighed, to spot one that holds itself
}

func (s *scale) weigh(v value.Value, depth int) error {
	if depth > MaxNesting {
		return LimitError("the nesting of a value", MaxNesting, "levels")
	}
	if holder, ok := v.(Holder); ok {
		// Such a value prints itself, and cannot tell when it is inside itself. A cycle has to run into the limit.
		defer func(open []value.Value) { s.open = open }(s.open)
		s.open = nil
		return s.weighAll(holder.Parts(), depth)
	}
	switch v := Base(v).(type) {
	case value.Str:
		s.text += len(v)
	case value.Bytes:
		s.text += len(v)
	case value.BigInt:
		s.text += v.BitLen() / 3
	case value.Tuple:
		return s.weighAll(v, depth)
	case *value.Set:
		return s.weighAll(v.Members(), depth)
	case *value.List, *value.Dict:
		return s.weighMutable(v, depth)
	}
	return CheckText(s.text)
}

func (s *scale) weighMutable(v value.Value, depth int) error {
	for _, open := range s.open {
		if open == v {
			return nil
		}
	}
	s.open = append(s.open, v)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	if list, ok := v.(*value.List); ok {
		return s.weighAll(list.Items, depth)
	}
	for key, item := range v.(*value.Dict).All() {
		if err := s.weighAll([]value.Value{key, item}, depth); err != nil {
			return err
		}
	}
	return nil
}

func (s *scale) weighAll(items []value.Value, depth int) error {
	s.items += len(items)
	if err := CheckItems(s.items); err != nil {
		return err
	}
	for _, item := range items {
		if err := s.weigh(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}
