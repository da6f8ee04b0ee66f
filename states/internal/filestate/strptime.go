package filestate

import (
	"strings"
	"time"

	"pinch/internal/module"
	"pinch/internal/pyre"
)

// timeFormat reads times as Python's strptime does: a pattern cuts out the fields, and package time reads them.
type timeFormat struct {
	pattern *pyre.Regexp
	layouts []string // by field
}

func compileTimeFormat(format string) (f timeFormat, err error) {
	var pattern strings.Builder
	for rest := format; ; {
		literal, after, found := strings.Cut(rest, "%")
		pattern.WriteString(pyre.Escape(literal))
		if !found {
			break
		}
		letter := after[:min(1, len(after))]
		if rest = after[len(letter):]; letter == "%" {
			pattern.WriteString("%")
			continue
		}
		field, layout := timeDirective(letter)
		if field == "" {
			return f, module.Errorf("Pinch does not support '%%%s' in strptime_format", letter)
		}
		pattern.WriteString("(" + field + ")")
		f.layouts = append(f.layouts, layout)
	}
	f.pattern, err = pyre.Compile(pattern.String(), pyre.IgnoreCase|pyre.ASCII)
	return f, err
}

func timeDirective(letter string) (pattern, layout string) {
	for _, known := range [][3]string{
		{"Y", `\d{4}`, "2006"}, {"y", `\d\d`, "06"}, {"m", `1[0-2]|0?[1-9]`, "1"}, {"d", `3[01]|[12]\d|0?[1-9]`, "2"}, {"j", `\d{3}`, "002"},
		{"H", `2[0-3]|[01]?\d`, "15"}, {"I", `1[0-2]|0?[1-9]`, "3"}, {"p", `[ap]m`, "PM"}, {"M", `[0-5]?\d`, "4"}, {"S", `[0-5]?\d`, "5"},
		{"f", `\d{1,6}`, fraction}, {"b", `[a-z]{3}`, "Jan"}, {"B", `[a-z]+?`, "January"}, {"a", `[a-z]{3}`, "Mon"}, {"A", `[a-z]+day`, "Monday"},
	} {
		if known[0] == letter {
			return known[1], known[2]
		}
	}
	return "", ""
}

const fraction = ".999999"

func (f timeFormat) parse(text string) (time.Time, bool) {
	m, _ := f.pattern.FullMatch(text)
	if m == nil {
		return time.Time{}, false
	}
	fields := make([]string, len(f.layouts))
	for i, layout := range f.layouts {
		if fields[i] = strings.ToUpper(m.Group(i + 1)); layout == fraction {
			fields[i] = "." + fields[i]
		}
	}
	when, err := time.Parse(strings.Join(f.layouts, "|"), strings.Join(fields, "|"))
	return when, err == nil
}
