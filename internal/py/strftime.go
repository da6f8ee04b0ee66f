package py

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// Strftime formats the clock reading of t as a datetime without a zone does on Linux, in the C locale.
func Strftime(t time.Time, format string) string {
	var b strings.Builder
	for {
		literal, rest, found := strings.Cut(format, "%")
		if b.WriteString(literal); !found {
			return b.String()
		}
		format = strings.TrimLeft(rest, "-_0^")
		flags := rest[:len(rest)-len(format)]
		if format == "" {
			return b.String() + "%" + flags
		}
		text, ok := timeText(t, format[0])
		if n, width, fill := timeNumber(t, format[0]); width > 0 {
			text = padTimeNumber(n, width, fill, flags)
		} else if !ok {
			text = "%" + flags + format[:1]
		}
		if strings.Contains(flags, "^") {
			text = strings.ToUpper(text)
		}
		b.WriteString(text)
		format = format[1:]
	}
}

func padTimeNumber(n int64, width int, fill, flags string) string {
	switch {
	case strings.Contains(flags, "-"):
		fill = ""
	case strings.Contains(flags, "_"):
		fill = " "
	case strings.Contains(flags, "0"):
		fill = "0"
	}
	digits := strconv.FormatInt(n, 10)
	return strings.Repeat(fill, max(width-len(digits), 0)) + digits
}

// timeNumber returns the number that a directive stands for and how it is padded, or a width of 0.
func timeNumber(t time.Time, directive byte) (n int64, width int, fill string) {
	isoYear, isoWeek := t.ISOWeek()
	field, width, fill := 0, 2, "0"
	if strings.IndexByte("ekl", directive) >= 0 {
		fill = " "
	}
	switch directive {
	case 's':
		return clockIn(t, time.Local).Unix(), 1, fill
	case 'Y':
		field, width = t.Year(), 1
	case 'G':
		field, width = isoYear, 1
	case 'C':
		field = t.Year() / 100
	case 'y':
		field = t.Year() % 100
	case 'g':
		field = isoYear % 100
	case 'm':
		field = int(t.Month())
	case 'd', 'e':
		field = t.Day()
	case 'j':
		field, width = t.YearDay(), 3
	case 'H', 'k':
		field = t.Hour()
	case 'I', 'l':
		field = cmp.Or(t.Hour()%12, 12)
	case 'M':
		field = t.Minute()
	case 'S':
		field = t.Second()
	case 'f':
		field, width = t.Nanosecond()/1000, 6
	case 'u':
		field, width = daysSinceMonday(t)+1, 1
	case 'w':
		field, width = int(t.Weekday()), 1
	case 'U':
		field = (t.YearDay() + 6 - int(t.Weekday())) / 7
	case 'W':
		field = (t.YearDay() + 6 - daysSinceMonday(t)) / 7
	case 'V':
		field = isoWeek
	default:
		width = 0
	}
	return int64(field), width, fill
}

func timeText(t time.Time, directive byte) (string, bool) {
	const directives = "aAbhBpPcDxFTXRrzZnt%"
	layouts := [len(directives)]string{
		"Mon", "Monday", "Jan", "Jan", "January", "PM", "pm", time.ANSIC, "01/02/06", "01/02/06",
		time.DateOnly, time.TimeOnly, time.TimeOnly, "15:04", "03:04:05 PM", "", "", "\n", "\t", "%",
	}
	if i := strings.IndexByte(directives, directive); i >= 0 {
		return t.Format(layouts[i]), true
	}
	return "", false
}
