package textedit

import (
	"errors"
	"slices"
	"strings"

	"pinch/internal/pyre"
)

// Block is the edit of file.blockreplace.
type Block struct {
	Start, End, Content string
	// EndOnNewLine puts a line ending between Content and the end marker.
	EndOnNewLine bool
	// Where the block goes if the text has none: at either end, or beside the first line that a pattern matches.
	Append, Prepend bool
	Before, After   string
}

// Apply returns the edited text.
func (b Block) Apply(text string) (string, error) {
	var out strings.Builder
	inside, found := false, false
	for _, line := range Lines(text) {
		if !inside || strings.Contains(line, b.Start) {
			inside = strings.Contains(line, b.Start)
			out.WriteString(line)
		} else if at := strings.Index(line, b.End); at >= 0 {
			inside, found = false, true
			out.WriteString(b.body(line[at:], nextNewline(out.String(), text)))
		}
	}
	if inside {
		return "", errors.New("Unterminated marked block. End of file reached before marker_end.")
	}
	if found {
		return out.String(), nil
	}
	newline := nextNewline("", text)
	return b.insert(text, b.Start+newline+b.body(b.End, newline))
}

// nextNewline returns the line ending that the next run will find: that of what is kept so far, or else the text's.
func nextNewline(kept, text string) string {
	if strings.Contains(kept, "\n") {
		return Newline(kept)
	}
	return Newline(Append(kept + text))
}

func (b Block) body(endLine, newline string) string {
	content := strings.ReplaceAll(withLF(b.Content), "\n", newline)
	if b.EndOnNewLine {
		content += newline
	}
	return content + strings.TrimRight(endLine, "\r\n") + newline
}

func (b Block) insert(text, block string) (string, error) {
	if b.Prepend {
		return block + text, nil
	}
	if b.Append {
		return Append(text) + block, nil
	}
	if anchor := b.Before + b.After; anchor != "" {
		re, err := pyre.Compile(anchor, 0)
		if err != nil {
			return "", err
		}
		lines := Lines(text)
		at := slices.IndexFunc(lines, func(line string) bool {
			var found bool
			found, err = re.Contains(line)
			return found || err != nil
		})
		if at >= 0 {
			if b.After != "" {
				at++
			}
			return Append(strings.Join(lines[:at], "")) + block + strings.Join(lines[at:], ""), err
		}
	}
	return "", errors.New("Cannot edit marked block. Markers were not found in file.")
}
