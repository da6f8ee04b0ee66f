package py

import (
	"fmt"
	"math"

	"pinch/internal/value"
)

// Range is Python's range. Step is not zero.
type Range struct{ Start, Stop, Step int }

// NewRange is range(*args).
func NewRange(args []value.Value) (Range, error) {
	if len(args) == 0 {
		return Range{}, TypeError("range expected at least 1 argument, got 0")
	} else if len(args) > 3 {
		return Range{}, TypeError("range expected at most 3 arguments, got %d", len(args))
	}
	r := Range{Step: 1}
	fields := []*int{&r.Start, &r.Stop, &r.Step}
	if len(args) == 1 {
		fields = fields[1:]
	}
	for i, arg := range args {
		var err error
		if *fields[i], err = Index(arg); err != nil {
			return Range{}, err
		}
	}
	if r.Step == 0 {
		return Range{}, ValueError("range() arg 3 must not be zero")
	}
	return r, nil
}

// TypeName implements value.Value.
func (Range) TypeName() string { return "range" }

// Len implements Sized.
func (r Range) Len() int {
	switch {
	case r.Step > 0 && r.Start < r.Stop:
		return int(min(uint(r.Stop-r.Start-1)/uint(r.Step)+1, math.MaxInt))
	case r.Step < 0 && r.Start > r.Stop:
		return int(min(uint(r.Start-r.Stop-1)/uint(-r.Step)+1, math.MaxInt))
	}
	return 0
}

func (r Range) at(i int) value.Int { return value.Int(r.Start + i*r.Step) }

// Iter implements Iterable.
func (r Range) Iter() Iterator {
	i, length := 0, r.Len()
	return func() (value.Value, error) {
		if i == length {
			return nil, nil
		}
		i++
		return r.at(i - 1), nil
	}
}

// Truth reports whether the range has items.
func (r Range) Truth() bool { return r.Len() > 0 }

// HashKey is the same for ranges with the same items.
func (r Range) HashKey() value.Value {
	key := value.Tuple{value.Str("range"), value.Int(r.Len()), value.Int(r.Start), value.Int(r.Step)}
	return key[:2+min(r.Len(), 2)]
}

// Equal reports whether v is a range with the same items.
func (r Range) Equal(v value.Value) bool {
	other, ok := v.(Range)
	return ok && value.Equal(r.HashKey(), other.HashKey())
}

// Repr is repr(r).
func (r Range) Repr() string {
	if r.Step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.Start, r.Stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.Start, r.Stop, r.Step)
}

// Attr implements hasAttrs.
func (r Range) Attr(name string) value.Value {
	switch name {
	case "start":
		return value.Int(r.Start)
	case "stop":
		return value.Int(r.Stop)
	case "step":
		return value.Int(r.Step)
	}
	return sequenceAttr(r, name)
}
