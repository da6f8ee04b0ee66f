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

// NestingError returns the refusal of a value that is more than MaxNesting levels deep.
func NestingError() error { return LimitError("the nesting of a value", MaxNesting, "levels") }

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

type weight struct{ items, text int }

// scale adds up the weight of a value as it would be printed.
type scale struct {
	weight
	known map[value.Value]weight // of lists and dicts; zero for one that is still being weighed
}

func (s *scale) add(w weight) error {
	s.items, s.text = s.items+w.items, s.text+w.text
	if err := CheckItems(s.items); err != nil {
		return err
	}
	return CheckText(s.text)
}

func (s *scale) weigh(v value.Value, depth int) error {
	if depth > MaxNesting {
		return NestingError()
	}
	if holder, ok := v.(Holder); ok {
		// Such a value prints itself, and cannot tell when it is inside itself. A cycle has to run into the limit.
		known := s.known
		s.known = nil
		err := s.weighAll(holder.Parts(), depth)
		s.known = known
		return err
	}
	switch v := Base(v).(type) {
	case value.Str:
		return s.add(weight{text: len(v)})
	case value.Bytes:
		return s.add(weight{text: len(v)})
	case value.BigInt:
		return s.add(weight{text: v.BitLen() / 3})
	case value.Tuple:
		return s.weighAll(v, depth)
	case *value.Set:
		return s.weighAll(v.Members(), depth)
	case *value.List, *value.Dict:
		return s.weighOnce(v, depth)
	}
	return nil
}

func (s *scale) weighOnce(v value.Value, depth int) error {
	if w, ok := s.known[v]; ok {
		return s.add(w)
	} else if s.known == nil {
		s.known = map[value.Value]weight{}
	}
	s.known[v] = weight{}
	before := s.weight
	if d, ok := v.(*value.Dict); ok {
		for key, item := range d.All() {
			if err := s.weighAll([]value.Value{key, item}, depth); err != nil {
				return err
			}
		}
	} else if err := s.weighAll(v.(*value.List).Items, depth); err != nil {
		return err
	}
	s.known[v] = weight{s.items - before.items, s.text - before.text}
	return nil
}

func (s *scale) weighAll(items []value.Value, depth int) error {
	err := s.add(weight{items: len(items)})
	for i := 0; i < len(items) && err == nil; i++ {
		err = s.weigh(items[i], depth+1)
	}
	return err
}
