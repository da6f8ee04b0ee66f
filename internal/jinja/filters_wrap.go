package jinja

import (
	"strings"
	"unicode"

	"pinch/internal/py"
	"pinch/internal/value"
)

// wrapper breaks text into lines as Python's textwrap does.
type wrapper struct {
	width                     int
	breakLongWords, atHyphens bool
}

// Wrap breaks a text into lines of a positive width, as Python's textwrap does. Its own line breaks count as spaces.
func Wrap(text string, width int) []string {
	paragraph := strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(text)
	return value.Strings(value.Tuple(wrapper{width, true, true}.wrap(paragraph)))
}

func filterWordWrap(c call) (value.Value, error) {
	var v, newline value.Value
	w := wrapper{79, true, true}
	if err := c.unpack("s", &v, "width?", &w.width, "break_long_words?", &w.breakLongWords,
		"wrapstring?", &newline, "break_on_hyphens?", &w.atHyphens); err != nil {
		return nil, err
	}
	if value.IsNone(newline) {
		newline = value.Str(c.template.newline)
	}
	if err := py.Present(newline, v); err != nil {
		return nil, err
	} else if !isA[value.Str](newline) {
		return nil, py.NoAttribute(newline, "join")
	}
	text, ok := py.AsStr(v)
	if !ok {
		return nil, py.NoAttribute(v, "splitlines")
	}
	paragraphs, err := py.SplitLines(text, false)
	if err != nil {
		return nil, err
	} else if w.width <= 0 && len(paragraphs) > 0 {
		return nil, py.ValueError("invalid width %d (must be > 0)", w.width)
	}
	var lines []value.Value
	for _, paragraph := range paragraphs {
		lines = append(lines, w.wrap(paragraph)...)
	}
	return join(newline, lines, true)
}

// wrap returns the lines of a paragraph, of which there is at least one.
func (w wrapper) wrap(paragraph string) []value.Value {
	var lines []value.Value
	for chunks := w.chunks([]rune(paragraph)); len(chunks) > 0; {
		if len(lines) > 0 && isBlank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line []rune
		if line, chunks = w.fill(chunks); len(line) > 0 {
			lines = append(lines, value.Str(line))
		}
	}
	if len(lines) == 0 {
		return []value.Value{value.Str("")}
	}
	return lines
}

// fill takes a line from the front of chunks, and returns the others.
func (w wrapper) fill(chunks [][]rune) (line []rune, rest [][]rune) {
	var last []rune
	for len(chunks) > 0 && len(line)+len(chunks[0]) <= w.width {
		line, last, chunks = append(line, chunks[0]...), chunks[0], chunks[1:]
	}
	if len(chunks) > 0 && len(chunks[0]) > w.width {
		if w.breakLongWords {
			cut := w.cutLongWord(chunks[0], w.width-len(line))
			line, last, chunks[0] = append(line, chunks[0][:cut]...), chunks[0][:cut], chunks[0][cut:]
		} else if len(line) == 0 {
			line, last, chunks = chunks[0], chunks[0], chunks[1:]
		}
	}
	if isBlank(last) {
		line = line[:len(line)-len(last)]
	}
	return line, chunks
}

func (w wrapper) cutLongWord(word []rune, room int) int {
	for i := room - 1; i > 0 && w.atHyphens; i-- {
		if word[i] == '-' && strings.Trim(string(word[:i]), "-") != "" {
			return i + 1
		}
	}
	return room
}

func isBlank(chunk []rune) bool {
	for _, r := range chunk {
		if !py.IsSpace(r) {
			return false
		}
	}
	return true
}

// chunks cuts text wherever a line may end.
func (w wrapper) chunks(text []rune) [][]rune {
	var chunks [][]rune
	start := 0
	for i := 1; i <= len(text); i++ {
		if i == len(text) || isGap(text[i-1]) != isGap(text[i]) || w.atHyphens && breaksAtHyphen(text, start, i) {
			chunks, start = append(chunks, text[start:i:i]), i
		}
	}
	return chunks
}

func isGap(r rune) bool { return r == ' ' || r == '\t' }

// breaksAtHyphen reports whether the chunk from start ends at i: after a hyphen in a word, or on either side of a dash.
func breaksAtHyphen(text []rune, start, i int) bool {
	at := func(offset int) rune {
		if i+offset < 0 || i+offset >= len(text) {
			return ' '
		}
		return text[i+offset]
	}
	letter := func(offset int) bool { return py.IsWord(at(offset)) && !unicode.IsDigit(at(offset)) }
	if at(-1) == '-' && (letter(-2) && (letter(-3) || at(-3) == '-' && letter(-4))) && i-start > 1 &&
		letter(0) && (letter(1) || at(1) == '-' && letter(2)) {
		return true
	}
	return dashLength(text, i) > 0 || at(-1) == '-' && at(0) != '-' && dashLength(text, start) == i-start
}

// dashLength returns the length of a run of two or more hyphens at i that stands between words, or 0.
func dashLength(text []rune, i int) int {
	if i == 0 || !py.IsWord(text[i-1]) && !strings.ContainsRune(`!"'&.,?`, text[i-1]) {
		return 0
	}
	end := i
	for end < len(text) && text[end] == '-' {
		end++
	}
	if end-i < 2 || end == len(text) || !py.IsWord(text[end]) {
		return 0
	}
	return end - i
}
