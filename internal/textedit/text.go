package textedit

import (
	"runtime"
	"strings"
	"unicode/utf8"

	"pinch/internal/diff"
)

// SniffSize is how much of a file decides whether it is text.
const SniffSize = 512

// Lines splits text after each "\n", "\r\n" and "\r", as Python does when it reads a file.
func Lines(text string) []string { return splitAfter(text, "\n\r") }

// BareLines is Python's text.splitlines(), for which a few more characters end a line.
func BareLines(text string) []string {
	const breaks = "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029"
	lines := splitAfter(text, breaks)
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, breaks)
	}
	return lines
}

func splitAfter(text, breaks string) []string {
	var lines []string
	for text != "" {
		end := len(text)
		if at := strings.IndexAny(text, breaks); at >= 0 {
			_, size := utf8.DecodeRuneInString(text[at:])
			if end = at + size; strings.HasPrefix(text[at:], "\r\n") {
				end++
			}
		}
		lines, text = append(lines, text[:end]), text[end:]
	}
	return lines
}

// Newline returns the ending for a line that is added to text: that of its first line, or else the system's.
func Newline(text string) string {
	at := strings.IndexByte(text, '\n')
	if (at > 0 && text[at-1] == '\r') || (at < 0 && runtime.GOOS == "windows") {
		return "\r\n"
	}
	return "\n"
}

// Terminated returns lines as one text, each with the given ending.
func Terminated(lines []string, newline string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, newline) + newline
}

// Append adds lines to text, and first ends its last line if that is open.
func Append(text string, lines ...string) string {
	newline := Newline(text)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	return text + Terminated(lines, newline)
}

// Prepend puts lines before text.
func Prepend(text string, lines ...string) string { return Terminated(lines, Newline(text)) + text }

// Diff returns the unified diff of two texts, fit to be shown.
func Diff(before, after string) string {
	if before == after {
		return ""
	}
	return Printable(diff.Unified(Lines(before), Lines(after), "", ""))
}

// Printable reads each line that is not UTF-8 as Latin-1, as Salt does in diffs.
func Printable(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if utf8.ValidString(line) {
			out.WriteString(line)
			continue
		}
		for _, b := range []byte(line) {
			out.WriteRune(rune(b))
		}
	}
	return out.String()
}
