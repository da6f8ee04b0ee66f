package py

import (
	"slices"
	"unicode/utf8"

	"pinch/internal/value"
)

// IsIterable reports whether v can be looped over.
func IsIterable(v value.Value) bool {
	switch Base(v).(type) {
	case value.Str, value.Bytes, value.Tuple, *value.List, *value.Dict, *value.Set, Iterable:
		return true
	}
	return false
}

// Iter is iter(v).
func Iter(v value.Value) (Iterator, error) {
	switch c := Base(v).(type) {
	case *value.List:
		return listIterator(c), nil
	case value.Tuple:
		return Over(c), nil
	case *value.Dict:
		return view{c, "keys"}.Iter(), nil
	case *value.Set:
		return Over(c.Members()), nil
	case value.Str:
		return func() (item value.Value, _ error) {
			if _, size := utf8.DecodeRuneInString(string(c)); size > 0 {
				item, c = c[:size], c[size:]
			}
			return item, nil
		}, nil
	case value.Bytes:
		return func() (item value.Value, _ error) {
			if c != "" {
				item, c = value.Int(c[0]), c[1:]
			}
			return item, nil
		}, nil
	case Iterable:
		return c.Iter(), Usable(v)
	}
	return nil, TypeError("'%s' object is not iterable", value.TypeName(v))
}

// Over returns an iterator over items.
func Over(items []value.Value) Iterator { return listIterator(&value.List{Items: items}) }

// listIterator sees changes that are made to the list on the way.
func listIterator(list *value.List) Iterator {
	i := 0
	return func() (value.Value, error) {
		if i >= len(list.Items) {
			return nil, nil
		}
		i++
		return value.OrNone(list.Items[i-1]), nil
	}
}

// anyItem reports whether test holds for an item of v. It reads no further than that item.
func anyItem(v value.Value, test func(value.Value) (bool, error)) (bool, error) {
	next, err := Iter(v)
	if err != nil {
		return false, err
	}
	for {
		item, err := next()
		if item == nil || err != nil {
			return false, err
		}
		if found, err := test(item); found || err != nil {
			return found, err
		}
	}
}

// Each calls visit with each item of v, until that fails.
func Each(v value.Value, visit func(value.Value) error) error {
	_, err := anyItem(v, func(item value.Value) (bool, error) { return false, visit(item) })
	return err
}

// Collect returns the items of v in a new slice.
func Collect(v value.Value) ([]value.Value, error) {
	if items, ok := value.Items(v); ok {
		return slices.Clone(items), nil
	}
	var items []value.Value
	err := Each(v, func(item value.Value) error {
		items = append(items, item)
		return CheckItems(len(items))
	})
	return items, err
}

// Destructure returns the items of v for an assignment to count names. The caller must not change them.
func Destructure(v value.Value, count int) (items []value.Value, err error) {
	if !IsIterable(v) {
		return nil, TypeError("cannot unpack non-iterable %s object", value.TypeName(v))
	}
	items, ok := v.(value.Tuple)
	if !ok {
		if items, err = Collect(v); err != nil {
			return nil, err
		}
	}
	if len(items) < count {
		return nil, ValueError("not enough values to unpack (expected %d, got %d)", count, len(items))
	} else if len(items) > count {
		return nil, ValueError("too many values to unpack (expected %d)", count)
	}
	return items, nil
}

// Len is len(v).
func Len(v value.Value) (int, error) {
	switch c := Base(v).(type) {
	case value.Str:
		return utf8.RuneCountInString(string(c)), nil
	case value.Bytes:
		return len(c), nil
	case value.Tuple:
		return len(c), nil
	case *value.List:
		return len(c.Items), nil
	case Sized:
		return c.Len(), Usable(v)
	}
	return 0, TypeError("object of type '%s' has no len()", value.TypeName(v))
}

// Reversed is reversed(v).
func Reversed(v value.Value) (*Generator, error) {
	kind := "reversed"
	switch c := Base(v).(type) {
	case value.Str, value.Bytes, value.Tuple, Absent:
	case *value.List:
		kind = "list_reverseiterator"
	case Range:
		kind = "range_iterator"
	case *value.Dict:
		kind = "dict_reversekeyiterator"
	case view:
		kind = "dict_reverse" + c.part[:len(c.part)-1] + "iterator"
	default:
		return nil, TypeError("'%s' object is not reversible", value.TypeName(v))
	}
	items, err := Collect(v)
	slices.Reverse(items)
	return &Generator{kind: kind, next: Over(items)}, err
}

// Generator is an iterator as a value: it makes its items on demand, and only once.
type Generator struct {
	kind    string
	start   func() (Iterator, error)
	next    Iterator
	depth   int
	running bool
}

// NewGenerator returns a generator that reads from source. It calls start when it is first asked for an item.
func NewGenerator(source value.Value, start func() (Iterator, error)) (value.Value, error) {
	g := &Generator{kind: "generator", start: start}
	if inner, ok := source.(*Generator); ok {
		if g.depth = inner.depth + 1; g.depth > MaxNesting {
			return nil, LimitError("the nesting of generators", MaxNesting, "levels")
		}
	}
	return g, nil
}

// TypeName implements value.Value.
func (g *Generator) TypeName() string { return g.kind }

// Iter implements Iterable.
func (g *Generator) Iter() Iterator { return g.advance }

func (g *Generator) advance() (item value.Value, err error) {
	if g.running {
		return nil, ValueError("generator already executing")
	}
	g.running = true
	if g.start != nil {
		g.next, err = g.start()
		g.start = nil
	}
	if g.next != nil && err == nil {
		item, err = g.next()
	}
	if item == nil || err != nil {
		g.next = nil
	}
	g.running = false
	return item, err
}
