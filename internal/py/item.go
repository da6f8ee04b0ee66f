package py

import (
	"math"
	"unicode/utf8"

	"pinch/internal/value"
)

// Item is v[key], or nil where Python raises a TypeError or finds nothing.
func Item(v, key value.Value) (value.Value, error) {
	switch c := v.(type) {
	case *value.Dict:
		if item, ok := c.Lookup(key); ok {
			return item, nil
		}
		return nil, Usable(key)
	case HasItems:
		return c.Item(key), Usable(key)
	}
	v = Base(v)
	i, err := Index(key)
	if _, isRange := v.(Range); err != nil || !isRange && !isSequence(v) {
		return nil, nil
	}
	length, _ := Len(v)
	if i < 0 {
		i += length
	}
	if i < 0 || i >= length {
		return nil, nil
	}
	switch c := v.(type) {
	case value.Str:
		return value.Str(substring(string(c), i, i+1)), nil
	case value.Bytes:
		return value.Int(c[i]), nil
	case Range:
		return c.at(i), nil
	}
	items, _ := value.Items(v)
	return value.OrNone(items[i]), nil
}

// substring returns the characters from start up to stop.
func substring(text string, start, stop int) string {
	text = text[byteOffset(text, start):]
	return text[:byteOffset(text, stop-start)]
}

func byteOffset(text string, characters int) int {
	for offset := range text {
		if characters--; characters < 0 {
			return offset
		}
	}
	return len(text)
}

// Slice is v[start:stop:step]. A part that is left out is None.
func Slice(v, start, stop, step value.Value) (value.Value, error) {
	if err := Present(v); err != nil {
		return nil, err
	}
	if _, ok := v.(*value.Dict); ok {
		return nil, TypeError("unhashable type: 'slice'")
	}
	if _, isRange := v.(Range); !isRange && !isSequence(v) {
		return nil, TypeError("'%s' object is not subscriptable", value.TypeName(v))
	}
	v = Base(v)
	length, _ := Len(v)
	indexes, err := sliceIndexes(length, start, stop, step)
	if err != nil {
		return nil, err
	}
	switch c := v.(type) {
	case Range:
		return Range{int(c.at(indexes.Start)), int(c.at(indexes.Stop)), c.Step * indexes.Step}, nil
	case value.Bytes:
		return value.Bytes(pick([]byte(c), indexes)), nil
	case value.Str:
		if indexes.Step == 1 {
			return value.Str(substring(string(c), indexes.Start, indexes.Stop)), nil
		}
		return value.Str(pick([]rune(c), indexes)), nil
	}
	items, _ := value.Items(v)
	return itemsLike(v, pick(items, indexes)), nil
}

func pick[T any](items []T, indexes Range) []T {
	picked := make([]T, indexes.Len())
	for i := range picked {
		picked[i] = items[indexes.at(i)]
	}
	return picked
}

// sliceIndexes returns the indexes that a slice selects from a sequence.
func sliceIndexes(length int, start, stop, step value.Value) (Range, error) {
	by, err := sliceIndex(step, 1)
	if err != nil {
		return Range{}, err
	} else if by == 0 {
		return Range{}, ValueError("slice step cannot be zero")
	}
	lowest, highest := 0, length
	bounds := [2]int{0, length}
	if by < 0 {
		lowest, highest = -1, length-1
		bounds = [2]int{length, -length - 1}
	}
	for i, given := range [2]value.Value{start, stop} {
		if bounds[i], err = sliceIndex(given, bounds[i]); err != nil {
			return Range{}, err
		}
		if bounds[i] < 0 {
			bounds[i] += length
		}
		bounds[i] = min(max(bounds[i], lowest), highest)
	}
	return Range{bounds[0], bounds[1], by}, nil
}

// sliceIndex reads one part of a slice. A huge one acts as any other beyond the end.
func sliceIndex(v value.Value, fallback int) (int, error) {
	const far = math.MaxInt32 / 2
	if value.IsNone(v) {
		return fallback, nil
	}
	if n, ok := value.AsInt(v); ok {
		return int(min(max(n, -far), far)), nil
	}
	if n, ok := v.(value.BigInt); ok {
		return n.Sign() * far, nil
	}
	return 0, TypeError("slice indices must be integers or None or have an __index__ method")
}

func runeCount(text string) int { return utf8.RuneCountInString(text) }
