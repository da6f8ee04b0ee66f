package py

import (
	"strings"

	"pinch/internal/value"
)

// pad puts copies of fill on both sides of s.
func pad(s, fill string, left, right int) (string, error) {
	if err := CheckText(max(left, right)); err != nil {
		return "", err
	}
	return strings.Repeat(fill, max(left, 0)) + s + strings.Repeat(fill, max(right, 0)), nil
}

func strJustify(s string, c call) (value.Value, error) {
	width, fill := 0, " "
	err := c.unpack("width", &width, "fillchar?", &fill)
	if err != nil {
		return nil, err
	} else if runeCount(fill) != 1 {
		return nil, TypeError("The fill character must be exactly one character long")
	}
	room, left := max(max(width, 0)-runeCount(s), 0), 0
	switch c.name {
	case "rjust":
		left = room
	case "center":
		left = room/2 + room&width&1
	}
	s, err = pad(s, fill, left, room-left)
	return value.Str(s), err
}

func strZeroFill(s string, c call) (value.Value, error) {
	var width int
	if err := c.unpack("width", &width); err != nil {
		return nil, err
	}
	sign := ""
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		sign = s[:1]
	}
	s, err := pad(s[len(sign):], "0", max(width, 0)-runeCount(s), 0)
	return value.Str(sign + s), err
}

func strExpandTabs(s string, c call) (value.Value, error) {
	size := 8
	if err := c.unpack("tabsize?", &size); err != nil {
		return nil, err
	}
	var b strings.Builder
	column := 0
	for _, r := range s {
		if r != '\t' {
			b.WriteRune(r)
			if column++; r == '\n' || r == '\r' {
				column = 0
			}
		} else if size > 0 {
			if err := CheckText(max(size, b.Len())); err != nil {
				return nil, err
			}
			b.WriteString(strings.Repeat(" ", size-column%size))
			column = 0
		}
	}
	return value.Str(b.String()), nil
}
