package textedit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pinch/internal/pyre"
)

// LineEdit is the edit of file.line. Match, Before and After are patterns or plain parts of a line.
type LineEdit struct {
	Mode           string // "insert", "ensure", "replace" or "delete"
	Content, Match string
	Location       string // "start" or "end", for an insert
	Before, After  string
	Indent         bool // indent Content as its neighbour is
}

// lineEditor is a LineEdit at work, with the indexes of the lines that each of its patterns found.
type lineEditor struct {
	LineEdit
	lines                []string
	match, before, after []int
}

// Apply returns the edited text.
func (e LineEdit) Apply(text string) (string, error) {
	if e.Match == "" && e.Before == "" && e.After == "" {
		e.Match = e.Content
	}
	ed := &lineEditor{LineEdit: e, lines: Lines(text)}
	// The place after the last line ending counts as a line, so that patterns can find it.
	if endingOf(text) != "" {
		ed.lines = append(ed.lines, "")
	}
	var errAfter, errBefore, errMatch error
	ed.after, errAfter = ed.find(e.After)
	ed.before, errBefore = ed.find(e.Before)
	ed.match, errMatch = ed.find(e.Match)
	if err := cmp.Or(errAfter, errBefore, errMatch); err != nil {
		return "", err
	}
	if err := ed.edit(); err != nil {
		return "", err
	}
	return ed.join(text), nil
}

func (ed *lineEditor) find(pattern string) ([]int, error) {
	if pattern == "" || len(ed.lines) == 0 {
		return nil, nil
	}
	re, err := pyre.Compile(pattern, pyre.DotAll)
	var found []int
	for i := 0; i < len(ed.lines) && err == nil; i++ {
		var matches bool
		if matches, err = re.Contains(ed.lines[i]); matches || strings.Contains(ed.lines[i], pattern) {
			found = append(found, i)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: '%s'", err, pattern)
	}
	return found, nil
}

func (ed *lineEditor) edit() error {
	switch {
	case ed.Mode == "insert":
		return ed.insert()
	case ed.Mode == "ensure":
		return ed.ensure()
	case len(ed.match) == 0:
	case ed.Mode == "replace":
		ed.lines[ed.match[0]] = ed.indentedLike(ed.match[0])
	default:
		doomed := ed.lines[ed.match[0]]
		ed.lines = slices.DeleteFunc(ed.lines, func(line string) bool { return line == doomed })
	}
	return nil
}

func (ed *lineEditor) insert() error {
	switch {
	case ed.Location == "start":
		first := ""
		if len(ed.lines) > 0 {
			first = ed.lines[0]
		}
		ed.add(0, endLine(ed.Content, cmp.Or(endingOf(first), Newline(""))))
	case ed.Location == "end":
		ed.add(len(ed.lines), ed.indentedLike(len(ed.lines)-1))
	case ed.Location != "":
	case len(ed.lines) == 0 || ed.Before+ed.After == "":
		return errors.New(`On insert either "location" or "before/after" conditions are required.`)
	case len(ed.before) == 0 && len(ed.after) == 0:
		return errors.New("Neither before or after was found in file")
	default:
		if err := cmp.Or(atMostOne(ed.before, "before"), atMostOne(ed.after, "after")); err != nil {
			return err
		}
		if len(ed.before) == 0 {
			ed.addAfter(ed.after[0])
		} else if at := ed.before[0]; !ed.holdsContent(at - 1) {
			ed.add(at, ed.indentedLike(at))
		}
	}
	return nil
}

func (ed *lineEditor) ensure() error {
	if err := cmp.Or(atMostOne(ed.after, "after"), atMostOne(ed.before, "before")); err != nil {
		return err
	}
	switch {
	case len(ed.before) > 0 && len(ed.after) > 0:
		return ed.ensureBetween(ed.after[0], ed.before[0])
	case len(ed.before) > 0:
		if at := ed.before[0]; !ed.holdsContent(at - 1) {
			ed.add(at, ed.indentedLike(at-1))
		}
	case len(ed.after) > 0:
		ed.addAfter(ed.after[0])
	default:
		return errors.New("Wrong conditions? Unable to ensure line without knowing where to put it before and/or after.")
	}
	return nil
}

func (ed *lineEditor) ensureBetween(first, last int) error {
	switch {
	case slices.ContainsFunc(ed.lines, func(line string) bool { return trimIndent(line) == ed.Content }):
	case last == first+1:
		ed.add(last, ed.indentedLike(first))
	case last == first+2:
		ed.lines[first+1] = ed.indentedLike(first)
	default:
		return errors.New(`Found more than one line between boundaries "before" and "after".`)
	}
	return nil
}

func atMostOne(found []int, name string) error {
	if len(found) > 1 {
		return fmt.Errorf(`Found more than expected occurrences in "%s" expression`, name)
	}
	return nil
}

func (ed *lineEditor) add(at int, line string) { ed.lines = slices.Insert(ed.lines, at, line) }

func (ed *lineEditor) addAfter(at int) {
	if !ed.holdsContent(at + 1) {
		ed.add(at+1, ed.indentedLike(at))
	}
}

// holdsContent also knows Content in the form in which an earlier run has written it.
func (ed *lineEditor) holdsContent(at int) bool {
	if at < 0 || at >= len(ed.lines) {
		return false
	}
	line, content := endLine(ed.lines[at], ""), endLine(ed.Content, "")
	return line == content || (ed.Indent && trimIndent(line) == trimIndent(content))
}

func (ed *lineEditor) indentedLike(at int) string {
	if !ed.Indent || at < 0 {
		return ed.Content
	}
	neighbour := ed.lines[at]
	return strings.TrimSuffix(neighbour, strings.TrimLeft(neighbour, " \t")) + trimIndent(ed.Content)
}

// join gives each open line but the last the ending of its neighbour. The text's own keeps its white space.
func (ed *lineEditor) join(text string) string {
	own := text[strings.LastIndexAny(text, "\r\n")+1:]
	for i := 0; i < len(ed.lines)-1; i++ {
		if endingOf(ed.lines[i]) != "" {
			continue
		}
		neighbour := ed.lines[max(i-1, 0)]
		if i == 0 {
			neighbour = ed.lines[1]
		}
		if ed.lines[i] != own {
			ed.lines[i] = endLine(ed.lines[i], "")
		}
		ed.lines[i] += cmp.Or(endingOf(neighbour), Newline(text))
	}
	return strings.Join(ed.lines, "")
}

func trimIndent(line string) string { return strings.TrimLeftFunc(line, unicode.IsSpace) }

func endLine(line, ending string) string {
	return strings.TrimRightFunc(line, unicode.IsSpace) + ending
}

func endingOf(line string) string {
	for _, ending := range []string{"\r\n", "\n", "\r"} {
		if strings.HasSuffix(line, ending) {
			return ending
		}
	}
	return ""
}
