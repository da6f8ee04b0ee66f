package jmespath

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"pinch/internal/json"
	"pinch/internal/value"
)

func typeOf(v value.Value) string {
	switch v.(type) {
	case value.NoneType:
		return "null"
	case value.Bool:
		return "boolean"
	case value.Int, value.BigInt, value.Float:
		return "number"
	case value.Str:
		return "string"
	case *value.List, value.Tuple:
		return "array"
	case *value.Dict:
		return "object"
	}
	return v.TypeName()
}

// hasType reads alternatives such as "string|array-number".
func hasType(v value.Value, alternatives string) bool {
	return slices.ContainsFunc(strings.Split(alternatives, "|"), func(wanted string) bool {
		if element, ok := strings.CutPrefix(wanted, "array-"); ok {
			items, isList := value.Items(v)
			return isList && !slices.ContainsFunc(items, func(item value.Value) bool { return typeOf(item) != element })
		}
		return wanted == "any" || wanted == typeOf(v)
	})
}

type arguments = []value.Value

type function struct {
	types string // of each parameter; "..." lets the last repeat
	run   func(arguments) (value.Value, error)
}

const sortable = "array-number|array-string"

func pure(fn func(arguments) any) func(arguments) (value.Value, error) {
	return func(a arguments) (value.Value, error) { return value.Of(fn(a)), nil }
}

var functions = sync.OnceValue(func() map[string]function {
	text := value.String
	return map[string]function{
		"abs":         {"number", pure(absolute)},
		"avg":         {"array-number", pure(average)},
		"ceil":        {"number", pure(rounded(math.Ceil))},
		"contains":    {"array|string any", pure(contains)},
		"ends_with":   {"string string", pure(func(a arguments) any { return strings.HasSuffix(text(a[0]), text(a[1])) })},
		"floor":       {"number", pure(rounded(math.Floor))},
		"join":        {"string array-string", pure(func(a arguments) any { return strings.Join(value.Strings(a[1]), text(a[0])) })},
		"keys":        {"object", pure(func(a arguments) any { return a[0].(*value.Dict).Keys() })},
		"length":      {"string|array|object", pure(length)},
		"map":         {"expref array", mapped},
		"max":         {sortable, extreme(-1)},
		"max_by":      {"array expref", extreme(-1)},
		"merge":       {"object ...", pure(merge)},
		"min":         {sortable, extreme(1)},
		"min_by":      {"array expref", extreme(1)},
		"not_null":    {"any ...", pure(func(a arguments) any { return append(slices.DeleteFunc(a, value.IsNone), value.None)[0] })},
		"reverse":     {"array|string", pure(reverse)},
		"sort":        {sortable, func(a arguments) (value.Value, error) { return sorted(a, 1) }},
		"sort_by":     {"array expref", func(a arguments) (value.Value, error) { return sorted(a, 1) }},
		"starts_with": {"string string", pure(func(a arguments) any { return strings.HasPrefix(text(a[0]), text(a[1])) })},
		"sum":         {"array-number", pure(func(a arguments) any { return sum(value.Listify(a[0])) })},
		"to_array":    {"any", pure(toArray)},
		"to_number":   {"any", pure(toNumber)},
		"to_string":   {"any", toString},
		"type":        {"any", pure(func(a arguments) any { return typeOf(a[0]) })},
		"values":      {"object", func(a arguments) (value.Value, error) { return dictValues(a[0]) }},
	}
})

func callFunction(name string, params []query) query {
	return func(v value.Value) (value.Value, error) {
		fn, ok := functions()[name]
		if !ok {
			return nil, fmt.Errorf("Unknown function: %s()", name)
		}
		signature, repeats := strings.CutSuffix(fn.types, " ...")
		types := strings.Fields(signature)
		if len(params) < len(types) || len(params) > len(types) && !repeats {
			return nil, fmt.Errorf("Expected %d arguments for function %s(), received %d", len(types), name, len(params))
		}
		args, err := evaluateAll(params, v)
		if err != nil {
			return nil, err
		}
		for i, arg := range args {
			if wanted := types[min(i, len(types)-1)]; !hasType(arg, wanted) {
				return nil, fmt.Errorf("In function %s(), argument %d is of type %s, expected %s", name, i+1, typeOf(arg), wanted)
			}
		}
		return fn.run(args)
	}
}

func absolute(a arguments) any {
	if n, ok := value.AsBig(a[0]); ok {
		return value.FromBig(new(big.Int).Abs(n))
	}
	return math.Abs(float64(a[0].(value.Float)))
}

func rounded(round func(float64) float64) func(arguments) any {
	return func(a arguments) any {
		if f, ok := a[0].(value.Float); ok && math.Abs(float64(f)) < math.MaxInt64 {
			return int64(round(float64(f)))
		}
		return a[0]
	}
}

func sum(numbers []value.Value) value.Value {
	exact, approximate, whole := new(big.Int), 0.0, true
	for _, number := range numbers {
		n, isInt := value.AsBig(number)
		f, _ := value.AsFloat(number)
		exact, approximate, whole = exact.Add(exact, n), approximate+f, whole && isInt
	}
	if whole {
		return value.FromBig(exact)
	}
	return value.Float(approximate)
}

func average(a arguments) any {
	numbers := value.Listify(a[0])
	if total, _ := value.AsFloat(sum(numbers)); len(numbers) > 0 {
		return total / float64(len(numbers))
	}
	return nil
}

func contains(a arguments) any {
	if items, ok := value.Items(a[0]); ok {
		return value.Contains(items, a[1])
	}
	return typeOf(a[1]) == "string" && strings.Contains(value.String(a[0]), value.String(a[1]))
}

func length(a arguments) any {
	switch v := a[0].(type) {
	case value.Str:
		return utf8.RuneCountInString(string(v))
	case *value.Dict:
		return v.Len()
	}
	return len(value.Listify(a[0]))
}

func mapped(a arguments) (value.Value, error) {
	results, err := mapItems(a[0].(query), value.Listify(a[1]))
	return value.NewList(results...), err
}

func merge(a arguments) any {
	merged := value.NewDict()
	for _, dict := range a {
		merged.Update(dict.(*value.Dict))
	}
	return merged
}

func reverse(a arguments) any {
	if text, ok := a[0].(value.Str); ok {
		letters := []rune(text)
		slices.Reverse(letters)
		return string(letters)
	}
	items := slices.Clone(value.Listify(a[0]))
	slices.Reverse(items)
	return items
}

// sorted orders the first argument, by the second if there is one. A direction of -1 reverses it.
func sorted(a arguments, direction int) (*value.List, error) {
	items, key := value.Listify(a[0]), query(current)
	if len(a) > 1 {
		key = a[1].(query)
	}
	keys, err := mapItems(key, items)
	if err != nil {
		return nil, err
	}
	if !hasType(value.Tuple(keys), sortable) {
		return nil, fmt.Errorf("the keys to sort by must be all numbers or all strings")
	}
	places := make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(i, j int) int {
		order, _ := value.Compare(keys[i], keys[j])
		return order * direction
	})
	list := value.NewList()
	for _, place := range places {
		list.Append(items[place])
	}
	return list, nil
}

func extreme(direction int) func(arguments) (value.Value, error) {
	return func(a arguments) (value.Value, error) {
		list, err := sorted(a, direction)
		if err != nil {
			return nil, err
		}
		return index(value.Int(0))(list)
	}
}

func toArray(a arguments) any {
	if typeOf(a[0]) == "array" {
		return a[0]
	}
	return a
}

func toNumber(a arguments) any {
	v := a[0]
	if text, ok := v.(value.Str); ok {
		v, _ = json.Load(string(text))
	}
	if v != nil && typeOf(v) == "number" {
		return v
	}
	return nil
}

func toString(a arguments) (value.Value, error) {
	if typeOf(a[0]) == "string" {
		return a[0], nil
	}
	text, err := json.Dump(a[0], json.Options{ItemSep: ",", KeySep: ":"})
	return value.Str(text), err
}
