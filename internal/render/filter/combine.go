package filter

import (
	"slices"

	"pinch/internal/py"
	"pinch/internal/value"
)

// combinators are Python's zip and parts of its itertools. They give lists where Python gives iterators.
func combinators() map[string]function {
	return map[string]function{
		"combinations": selections(func(taken []int, next int) bool {
			return len(taken) == 0 || next > taken[len(taken)-1]
		}),
		"combinations_with_replacement": selections(func(taken []int, next int) bool {
			return len(taken) == 0 || next >= taken[len(taken)-1]
		}),
		"compress":     compress,
		"permutations": selections(func(taken []int, next int) bool { return !slices.Contains(taken, next) }),
		"product":      product,
		"zip":          zip,
		"zip_longest":  zipLongest,
	}
}

func columnsOf(iterables []value.Value) ([][]value.Value, error) {
	columns := make([][]value.Value, len(iterables))
	for i, iterable := range iterables {
		var err error
		if columns[i], err = py.Collect(iterable); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// choose returns each tuple of one item per column whose indexes the rule allows.
func choose(columns [][]value.Value, allows func(taken []int, next int) bool) (value.Value, error) {
	tuples, steps := value.NewList(), 0
	var extend func(taken []int) error
	extend = func(taken []int) error {
		if steps++; len(taken) == len(columns) {
			tuple := make(value.Tuple, len(taken))
			for column, at := range taken {
				tuple[column] = columns[column][at]
			}
			tuples.Append(tuple)
			steps += len(tuple)
			return nil
		}
		err := py.CheckItems(steps)
		for next := 0; next < len(columns[len(taken)]) && err == nil; next++ {
			if allows(taken, next) {
				err = extend(append(taken, next))
			}
		}
		return err
	}
	return tuples, extend(nil)
}

func repeated(columns [][]value.Value, count int) ([][]value.Value, error) {
	if count < 0 || count > py.MaxNesting {
		return nil, py.ValueError("the length of a selection must be from 0 to %d", py.MaxNesting)
	}
	return slices.Repeat(columns, count), nil
}

func selections(allows func(taken []int, next int) bool) function {
	return func(c call) (value.Value, error) {
		var iterable, length value.Value
		if err := c.unpack("iterable", &iterable, "r?", &length); err != nil {
			return nil, err
		}
		columns, err := columnsOf(value.Tuple{iterable})
		if err != nil {
			return nil, err
		}
		count := len(columns[0])
		if !value.IsNone(length) {
			if count, err = py.Index(length); err != nil {
				return nil, err
			}
		}
		if columns, err = repeated(columns, count); err != nil {
			return nil, err
		}
		return choose(columns, allows)
	}
}

func product(c call) (value.Value, error) {
	var iterables []value.Value
	count := 1
	if err := c.unpack("*", &iterables, "repeat?", &count); err != nil {
		return nil, err
	}
	columns, err := columnsOf(iterables)
	if err != nil {
		return nil, err
	}
	if columns, err = repeated(columns, count); err != nil {
		return nil, err
	}
	return choose(columns, func([]int, int) bool { return true })
}

func compress(c call) (value.Value, error) {
	var data, selectors value.Value
	if err := c.unpack("data", &data, "selectors", &selectors); err != nil {
		return nil, err
	}
	items, switches, err := bothItems(data, selectors)
	kept := value.NewList()
	for i := range min(len(items), len(switches)) {
		if value.Truth(switches[i]) {
			kept.Append(items[i])
		}
	}
	return kept, err
}

func zip(c call) (value.Value, error) {
	var iterables []value.Value
	if err := c.unpack("*", &iterables); err != nil {
		return nil, err
	}
	return rowsOf(iterables, slices.Min, nil)
}

func zipLongest(c call) (value.Value, error) {
	var iterables []value.Value
	var fill value.Value = value.None
	if err := c.unpack("*", &iterables, "fillvalue?", &fill); err != nil {
		return nil, err
	}
	return rowsOf(iterables, slices.Max, fill)
}

func rowsOf(iterables []value.Value, pickLength func([]int) int, fill value.Value) (value.Value, error) {
	columns, err := columnsOf(iterables)
	rows := value.NewList()
	if len(columns) == 0 {
		return rows, err
	}
	var lengths []int
	for _, column := range columns {
		lengths = append(lengths, len(column))
	}
	for at := range pickLength(lengths) {
		row := slices.Repeat(value.Tuple{fill}, len(columns))
		for i, column := range columns {
			if at < len(column) {
				row[i] = column[at]
			}
		}
		rows.Append(row)
	}
	return rows, nil
}
