package py

import (
	"slices"
	"strings"
	"unicode/utf8"

	"pinch/internal/value"
)

func strList(parts []string) (value.Value, error) {
	items := make([]value.Value, len(parts))
	for i, part := range parts {
		items[i] = value.Str(part)
	}
	return value.NewList(items...), CheckItems(len(items))
}

func strSplit(s string, c call) (value.Value, error) {
	var separator value.Value
	limit := -1
	if err := c.unpack("sep?", &separator, "maxsplit?", &limit); err != nil {
		return nil, err
	}
	if limit < 0 || limit > MaxItems {
		limit = MaxItems
	}
	sep, ok := AsStr(separator)
	if !ok && !value.IsNone(separator) {
		return nil, TypeError("must be str or None, not %s", separator.TypeName())
	} else if ok && sep == "" {
		return nil, ValueError("empty separator")
	}
	if c.name == "split" {
		return strList(split(s, sep, limit))
	}
	parts := split(reverse(s), reverse(sep), limit)
	for i, part := range parts {
		parts[i] = reverse(part)
	}
	slices.Reverse(parts)
	return strList(parts)
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

// split cuts s at most limit times, at sep or, if that is empty, at runs of whitespace.
func split(s, sep string, limit int) []string {
	if sep != "" {
		return strings.SplitN(s, sep, min(limit, strings.Count(s, sep))+1)
	}
	var parts []string
	for {
		if s = strings.TrimLeftFunc(s, IsSpace); s == "" {
			return parts
		}
		end := strings.IndexFunc(s, IsSpace)
		if end < 0 || len(parts) == limit {
			return append(parts, s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
}

func strSplitLines(s string, c call) (value.Value, error) {
	var keepEnds bool
	if err := c.unpack("keepends?", &keepEnds); err != nil {
		return nil, err
	}
	lines, err := SplitLines(s, keepEnds)
	if err != nil {
		return nil, err
	}
	return strList(lines)
}

// SplitLines is s.splitlines(keepEnds).
func SplitLines(s string, keepEnds bool) ([]string, error) {
	var lines []string
	for s != "" && len(lines) <= MaxItems {
		end := strings.IndexFunc(s, isLineBreak)
		if end < 0 {
			return append(lines, s), nil
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size = 2
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines, s = append(lines, s[:end]), s[next:]
	}
	return lines, CheckItems(len(lines))
}

func isLineBreak(r rune) bool {
	return r >= '\n' && r <= '\r' || r >= 0x1c && r <= 0x1e || r == 0x85 || r == 0x2028 || r == 0x2029
}

func strPartition(s string, c call) (value.Value, error) {
	var separator value.Value
	if err := c.unpack("sep", &separator); err != nil {
		return nil, err
	}
	sep, err := mustBeStr(separator)
	if err != nil {
		return nil, err
	} else if sep == "" {
		return nil, ValueError("empty separator")
	}
	i, missing := strings.Index(s, sep), len(s)
	if c.name == "rpartition" {
		i, missing = strings.LastIndex(s, sep), 0
	}
	if i < 0 {
		i, sep = missing, ""
	}
	return value.Tuple{value.Str(s[:i]), value.Str(sep), value.Str(s[i+len(sep):])}, nil
}
