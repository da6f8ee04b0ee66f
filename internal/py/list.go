package py

import (
	"slices"

	"pinch/internal/value"
)

// sequenceAttr returns the methods that lists, tuples and ranges share.
func sequenceAttr(v value.Value, name string) value.Value {
	switch name {
	case "count":
		return bind(v, name, v, sequenceCount)
	case "index":
		return bind(v, name, v, sequenceIndex)
	}
	return nil
}

func sequenceCount(sequence value.Value, c call) (value.Value, error) {
	var wanted value.Value
	if err := c.unpack("value", &wanted); err != nil {
		return nil, err
	}
	count := 0
	err := Each(sequence, func(item value.Value) error {
		equal, err := Equal(item, wanted)
		if equal {
			count++
		}
		return err
	})
	return value.Int(count), err
}

func sequenceIndex(sequence value.Value, c call) (value.Value, error) {
	var wanted, start, stop value.Value
	if err := c.unpack("value", &wanted, "start?", &start, "stop?", &stop); err != nil {
		return nil, err
	}
	length, _ := Len(sequence)
	within, err := sliceIndexes(length, start, stop, nil)
	if err != nil {
		return nil, err
	}
	i := -1
	found, err := anyItem(sequence, func(item value.Value) (bool, error) {
		if i++; i < within.Start || i >= within.Stop {
			return false, nil
		}
		return Equal(item, wanted)
	})
	if found || err != nil {
		return value.Int(i), err
	}
	if _, ok := sequence.(value.Tuple); ok {
		return nil, ValueError("tuple.index(x): x not in tuple")
	}
	text, err := Repr(wanted)
	if err != nil {
		return nil, err
	}
	return nil, ValueError("%s is not in %s", text, sequence.TypeName())
}

func listMethod(name string) method[*value.List] {
	switch name {
	case "append":
		return listAppend
	case "extend":
		return listExtend
	case "insert":
		return listInsert
	case "pop":
		return listPop
	case "remove":
		return listRemove
	case "sort":
		return listSort
	case "copy":
		return func(l *value.List, c call) (value.Value, error) {
			return value.NewList(slices.Clone(l.Items)...), c.unpack()
		}
	case "clear":
		return mutator(func(l *value.List) { l.Items = nil })
	case "reverse":
		return mutator(func(l *value.List) { slices.Reverse(l.Items) })
	}
	return nil
}

// mutator returns a method that has neither parameters nor a result.
func mutator[T any](change func(T)) method[T] {
	return func(self T, c call) (value.Value, error) {
		err := c.unpack()
		if err == nil {
			change(self)
		}
		return nil, err
	}
}

func listAppend(l *value.List, c call) (value.Value, error) {
	var item value.Value
	if err := c.unpack("object", &item); err != nil {
		return nil, err
	}
	l.Append(item)
	return nil, CheckItems(len(l.Items))
}

func listExtend(l *value.List, c call) (value.Value, error) {
	var more value.Value
	if err := c.unpack("iterable", &more); err != nil {
		return nil, err
	}
	items, err := Collect(more)
	if err != nil {
		return nil, err
	}
	l.Append(items...)
	return nil, CheckItems(len(l.Items))
}

func listInsert(l *value.List, c call) (value.Value, error) {
	var i int
	var item value.Value
	if err := c.unpack("index", &i, "object", &item); err != nil {
		return nil, err
	}
	if i < 0 {
		i += len(l.Items)
	}
	l.Items = slices.Insert(l.Items, min(max(i, 0), len(l.Items)), item)
	return nil, CheckItems(len(l.Items))
}

func listPop(l *value.List, c call) (value.Value, error) {
	i := -1
	if err := c.unpack("index?", &i); err != nil {
		return nil, err
	}
	if i < 0 {
		i += len(l.Items)
	}
	if len(l.Items) == 0 {
		return nil, Errorf("IndexError", "pop from empty list")
	} else if i < 0 || i >= len(l.Items) {
		return nil, Errorf("IndexError", "pop index out of range")
	}
	item := l.Items[i]
	l.Items = slices.Delete(l.Items, i, i+1)
	return item, nil
}

func listRemove(l *value.List, c call) (value.Value, error) {
	var wanted value.Value
	if err := c.unpack("value", &wanted); err != nil {
		return nil, err
	}
	for i, item := range l.Items {
		if equal, err := Equal(item, wanted); err != nil {
			return nil, err
		} else if equal {
			l.Items = slices.Delete(l.Items, i, i+1)
			return nil, nil
		}
	}
	return nil, ValueError("list.remove(x): x not in list")
}

func listSort(l *value.List, c call) (value.Value, error) {
	if len(c.Pos) > 0 {
		return nil, TypeError("sort() takes no positional arguments")
	}
	var fn value.Value
	var reverse bool
	if err := c.unpack("key?", &fn, "reverse?", &reverse); err != nil {
		return nil, err
	}
	var key func(value.Value) (value.Value, error)
	if !value.IsNone(fn) {
		key = func(item value.Value) (value.Value, error) { return Call(c.ctx, fn, Positional(item)) }
	}
	sorted, err := Sorted(slices.Clone(l.Items), key, reverse)
	if err == nil {
		l.Items = sorted
	}
	return nil, err
}
