package serial

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"pinch/internal/host"
	"pinch/internal/value"
)

func dumpKeyValue(v value.Value, opts *value.Dict) (string, error) {
	pairs, isList := value.Items(v)
	if dict, ok := v.(*value.Dict); ok {
		for key, item := range dict.All() {
			pairs = append(pairs, value.Tuple{key, item})
		}
	} else if !isList {
		return "", errors.New("Input validation failed. Iterable required.")
	}
	var lines []string
	for i, item := range pairs {
		pair := value.Strings(item)
		if len(pair) != 2 {
			return "", fmt.Errorf("item %d is not a pair of a key and a value", i+1)
		}
		if opts.GetBool("quoting") {
			pair[1] = host.Quote(pair[1])
		}
		lines = append(lines, strings.Join(pair, cmp.Or(opts.GetStr("separator"), "=")))
	}
	ending := "\n"
	if runtime.GOOS == "windows" {
		ending = "\r\n"
	}
	return strings.Join(lines, cmp.Or(opts.GetStr("line_ending"), ending)), nil
}

func loadKeyValue(text string, opts *value.Dict) (value.Value, error) {
	separator := cmp.Or(opts.GetStr("separator"), "=")
	data, number := value.NewDict(), 0
	for line := range strings.Lines(text) {
		number++
		key, item, ok := strings.Cut(strings.TrimRight(line, "\r\n"), separator)
		if !ok {
			return nil, fmt.Errorf("line %d has no '%s'", number, separator)
		}
		if last := len(item) - 1; opts.Get("quoting") == value.Value(value.False) && last > 0 && item[0] == item[last] && strings.ContainsAny(item[:1], `'"`) {
			item = item[1:last]
		}
		data.Set(key, item)
	}
	return data, nil
}
