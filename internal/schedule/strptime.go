package schedule

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"pinch/internal/value"
)

// TimeFormat is the default of once_fmt and time_fmt.
const TimeFormat = "%Y-%m-%dT%H:%M:%S"

// CheckFormatted says why a value is no time in a strptime format.
func CheckFormatted(v value.Value, format string) error {
	_, err := parseFormatted(v, format)
	return err
}

// parseFormatted reads a time as strptime does, by handing the text of each directive to Go's parser.
func parseFormatted(v value.Value, format string) (moment, error) {
	if exact, ok := v.(value.DateTime); ok {
		return momentAt(civil(exact.Time)), nil
	}
	format = cmp.Or(format, TimeFormat)
	rest := value.String(value.OrNone(v))
	mismatch := fmt.Errorf("%q does not match the format %q", rest, format)
	var layouts, parts []string
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) {
			var matched bool
			if rest, matched = strings.CutPrefix(rest, format[i:i+1]); !matched {
				return moment{}, mismatch
			}
			continue
		}
		i++
		layout, digits := directive(format[i])
		if layout == "" {
			return moment{}, fmt.Errorf("the directive %%%c in %q is not supported", format[i], format)
		}
		part := leading(rest, digits)
		layouts, parts, rest = append(layouts, layout), append(parts, strings.ToUpper(part)), rest[len(part):]
	}
	reading, err := time.Parse(strings.Join(layouts, "|"), strings.Join(parts, "|"))
	if err != nil || rest != "" {
		return moment{}, mismatch
	}
	m := momentAt(reading)
	m.year = cmp.Or(m.year, 1900)
	return m, nil
}

// directive returns Go's layout for a directive, and how many digits it takes at most: none for a name.
func directive(letter byte) (layout string, digits int) {
	const letters = "YymdHIMSpbBaA"
	i := strings.IndexByte(letters, letter)
	switch {
	case i < 0:
		return "", 0
	case letter == 'Y':
		digits = 4
	case i < strings.IndexByte(letters, 'p'):
		digits = 2
	}
	return []string{"2006", "06", "1", "2", "15", "3", "4", "5", "PM", "Jan", "January", "Mon", "Monday"}[i], digits
}

// leading returns up to so many digits from the start of text, or for none its first word.
func leading(text string, digits int) string {
	if digits > 0 {
		text = text[:min(digits, len(text))]
		return text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
	}
	isLetter := func(r rune) bool { return 'a' <= r|' ' && r|' ' <= 'z' }
	return text[:len(text)-len(strings.TrimLeftFunc(text, isLetter))]
}
