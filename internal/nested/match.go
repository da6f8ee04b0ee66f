package nested

import (
	"cmp"
	"slices"
	"strings"

	"pinch/internal/value"
)

// SubdictMatch reports whether data fits an expression such as "os:Deb*" or "roles:web". Since a value may
// hold the delimiter too, every split into key and pattern is tried. matches gets both texts in lower case;
// glob.Match is the usual one.
func SubdictMatch(data *value.Dict, expr, delimiter string, matches func(pattern, text string) bool) bool {
	m := matcher{matches: matches, tried: map[attempt]bool{}}
	return m.expression(data, expr, cmp.Or(delimiter, Delimiter))
}

type matcher struct {
	matches func(pattern, text string) bool
	// tried keeps a long run of wildcards, or data that holds itself, from taking exponential time.
	tried map[attempt]bool
}

type attempt struct {
	dict    *value.Dict
	pattern string
}

func (m matcher) expression(data *value.Dict, expr, delimiter string) bool {
	parts := split(expr, delimiter)
	for cut := len(parts) - 1; cut > 0; cut-- {
		key, pattern := strings.Join(parts[:cut], delimiter), strings.Join(parts[cut:], delimiter)
		var found value.Value
		if key == "*" {
			found, pattern = data, expr
		} else {
			found = Get(data, key, delimiter)
		}
		if found != nil && m.found(found, pattern) {
			return true
		}
	}
	return false
}

func (m matcher) found(v value.Value, pattern string) bool {
	if d, ok := v.(*value.Dict); ok {
		return d.Len() > 0 && m.dict(d, pattern)
	}
	items, ok := value.Items(v)
	if !ok {
		return m.text(v, pattern)
	}
	return slices.ContainsFunc(items, func(item value.Value) bool {
		d, isDict := item.(*value.Dict)
		return (isDict && m.dict(d, pattern)) || m.text(item, pattern)
	})
}

// dict uses the default delimiter whatever the caller chose, as Salt does.
func (m matcher) dict(d *value.Dict, pattern string) bool {
	if m.tried[attempt{d, pattern}] {
		return false
	}
	m.tried[attempt{d, pattern}] = true

	pattern, anyKey := strings.CutPrefix(pattern, "*:")
	if pattern == "*" || d.Has(pattern) || m.expression(d, pattern, Delimiter) {
		return true
	}
	if !anyKey {
		return false
	}
	for _, v := range d.All() {
		if m.underAnyKey(v, pattern) {
			return true
		}
	}
	return false
}

func (m matcher) underAnyKey(v value.Value, pattern string) bool {
	switch v := v.(type) {
	case *value.Dict:
		return m.dict(v, pattern)
	case *value.List:
		return slices.ContainsFunc(v.Items, func(item value.Value) bool { return m.text(item, pattern) })
	}
	return m.text(v, pattern)
}

func (m matcher) text(v value.Value, pattern string) bool {
	return m.matches(strings.ToLower(pattern), strings.ToLower(value.String(v)))
}
