package nested

import (
	"errors"
	"fmt"

	"pinch/internal/value"
	"pinch/internal/yaml"
)

// IsDictlist reports whether v is a list in which each item is a dict with one key.
func IsDictlist(v value.Value) bool {
	list, ok := v.(*value.List)
	if !ok {
		return false
	}
	for _, item := range list.Items {
		if d, _ := item.(*value.Dict); d.Len() != 1 {
			return false
		}
	}
	return true
}

// RepackDictlist turns [a, {b: 1}], or its YAML text, into {a: None, b: 1}.
// For any other shape it gives an error and, as Salt does, an empty dict.
func RepackDictlist(data value.Value) (*value.Dict, error) {
	if text, ok := data.(value.Str); ok {
		var err error
		if data, err = yaml.Load(string(text)); err != nil {
			return value.NewDict(), err
		}
	}
	list, ok := data.(*value.List)
	if !ok {
		return value.NewDict(), fmt.Errorf("expected a list, not %s", value.TypeName(data))
	}
	packed := value.NewDict()
	for _, item := range list.Items {
		switch item := item.(type) {
		case value.Str, value.Bool, value.Int, value.BigInt, value.Float:
			packed.Store(item, value.None)
		case *value.Dict:
			if item.Len() != 1 {
				return value.NewDict(), errors.New("each dictionary in the list must have one key")
			}
			packed.Update(item)
		default:
			return value.NewDict(), fmt.Errorf("an item of the list cannot be %s", value.TypeName(item))
		}
	}
	return packed, nil
}
