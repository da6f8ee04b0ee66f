// Package nested reads, merges and matches nested data as Salt does for grains, pillar and config.
package nested

import (
	"strconv"
	"strings"

	"pinch/internal/value"
	"pinch/internal/yaml"
)

// Delimiter is the default separator of the parts of a key. The functions here read "" as this.
const Delimiter = ":"

func split(key, delimiter string) []string {
	if delimiter == "" {
		delimiter = Delimiter
	}
	return strings.Split(key, delimiter)
}

// Get follows a key such as "a:b:0" through dicts and lists, and returns nil if it leads nowhere.
func Get(data value.Value, key, delimiter string) value.Value {
	for _, part := range split(key, delimiter) {
		if data = step(data, value.Str(part)); data == nil {
			return nil
		}
	}
	return data
}

// Lookup is Get for a key as users give it: text, a number, or a list of parts.
func Lookup(data, key value.Value, delimiter string) value.Value {
	if text, ok := value.AsText(key); ok {
		return Get(data, text, delimiter)
	}
	parts, ok := value.Items(key)
	if !ok {
		parts = []value.Value{key}
	}
	for _, part := range parts {
		if data = step(data, part); data == nil {
			return nil
		}
	}
	return data
}

func step(data, key value.Value) value.Value {
	switch data := data.(type) {
	case *value.Dict:
		if found, ok := data.Lookup(key); ok {
			return found
		}
		if text, ok := key.(value.Str); ok && hasTypedKey(data) {
			found, _ := data.Lookup(yaml.ParseArg(string(text)))
			return found
		}
	case *value.List:
		return listStep(data.Items, key)
	case value.Tuple:
		if index, ok := value.AsInt(key); ok {
			return itemAt(data, index)
		}
	}
	return nil
}

// hasTypedKey spares the common miss the cost of parsing the key as YAML.
func hasTypedKey(d *value.Dict) bool {
	for key := range d.All() {
		if _, isText := key.(value.Str); !isText {
			return true
		}
	}
	return false
}

// listStep prefers a dict in the list that has the key, even where the key could be an index.
func listStep(items []value.Value, key value.Value) value.Value {
	if text, ok := key.(value.Str); ok {
		if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			key = value.Int(n)
		}
	}
	for _, item := range items {
		if d, ok := item.(*value.Dict); ok {
			if found, ok := d.Lookup(key); ok {
				return found
			}
		}
	}
	if index, ok := value.AsInt(key); ok {
		return itemAt(items, index)
	}
	return nil
}

func itemAt(items []value.Value, index int64) value.Value {
	if index < 0 {
		index += int64(len(items))
	}
	if index < 0 || index >= int64(len(items)) {
		return nil
	}
	return value.OrNone(items[index])
}

// Set stores v under a key such as "a:b", and puts a new dict wherever the way there has none.
func Set(data *value.Dict, key string, v value.Value, delimiter string) {
	parts := split(key, delimiter)
	for _, part := range parts[:len(parts)-1] {
		if data.GetDict(part) == nil {
			data.Set(part, value.NewDict())
		}
		data = data.GetDict(part)
	}
	data.Set(parts[len(parts)-1], v)
}
