package output

import (
	"strings"

	"pinch/internal/value"
)

// color is the parameter of an ANSI escape sequence.
type color string

const (
	reset       color = "0"
	red         color = "31"
	green       color = "32"
	cyan        color = "36"
	lightRed    color = "1;31"
	lightYellow color = "1;33"
)

func (p Printer) escape(c color) string {
	if !p.Color {
		return ""
	}
	return "\x1b[0;" + string(c) + "m"
}

func (p Printer) paint(c color, text string) string { return p.escape(c) + text + p.escape(reset) }

// defuse keeps a return from driving the operator's terminal.
func (p Printer) defuse(text string) string {
	if strip := p.Config.Get("strip_colors"); strip != nil && !value.Truth(strip) {
		return text
	}
	return strings.ReplaceAll(text, "\x1b", "?")
}
