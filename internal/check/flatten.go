package check

import (
	"strings"

	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
)

// These enclose what a template computes. Unlike {{ and }}, they are plain text to YAML.
const opening, closing = "\u27ea", "\u27eb"

// dataMark stands for a whole structure that a template prints.
const dataMark = opening + "... | yaml" + closing

func computed(what string) string { return opening + what + closing }

func isComputed(text string) bool { return strings.Contains(text, opening) }

func asJinja(text string) string {
	return strings.NewReplacer(opening, "{{ ", closing, " }}").Replace(text)
}

// literalPieces returns what is before, between and after the computed parts of text.
func literalPieces(text string) []string {
	pieces := strings.Split(text, opening)
	for i := 1; i < len(pieces); i++ {
		_, pieces[i], _ = strings.Cut(pieces[i], closing)
	}
	return pieces
}

// sketch writes the text of an expression as far as it is known without running it.
func sketch(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Const:
		if text, ok := constantText(x); ok {
			return text
		}
	case *syntax.Concat:
		var text strings.Builder
		for _, item := range x.Items {
			text.WriteString(sketch(item))
		}
		return text.String()
	case *syntax.Binary:
		if x.Op == py.Add {
			return sketch(x.X) + sketch(x.Y)
		}
	case *syntax.Logic:
		if text, _ := constantText(x.X); x.Or && text != "" {
			return text
		}
	case *syntax.Filter:
		if x.Name == "indent" && x.X != nil {
			return sketch(x.X)
		}
		if x.Name == "yaml" || x.Name == "json" || x.Name == "tojson" {
			return dataMark
		}
	}
	return computed(dotted(x))
}

// dotted spells out a variable, so that two uses of it can be told to be the same.
func dotted(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Name:
		return x.Name
	case *syntax.Attr:
		return dotted(x.X) + "." + x.Name
	case *syntax.Item:
		if key, ok := constantText(x.Key); ok && !strings.ContainsAny(key, " :#\n") {
			return dotted(x.X) + "." + key
		}
	}
	return "..."
}

// line is a line of what a template may print.
type line struct {
	text   string
	number int      // in the template
	words  []string // the texts in its expressions
}

type flattener struct {
	lines []line
	open  line
	ended int // the template's line on which the last output ended
	// repeat is the start of the line on which an "if" began, for its next branch to go on from.
	repeat *line
}

func plainText(text string) *syntax.Template {
	return &syntax.Template{Body: syntax.Body{Stmts: []syntax.Stmt{&syntax.Text{Text: text}}}}
}

// flatten returns the output of statements as if every branch were taken, and every loop run once.
func flatten(stmts []syntax.Stmt) []line {
	var f flattener
	f.statements(stmts)
	return append(f.lines, f.open)
}

func (f *flattener) statements(stmts []syntax.Stmt) {
	for _, stmt := range stmts {
		switch s := stmt.(type) {
		case *syntax.Text:
			f.write(s.Text, max(s.Line(), 1), 1)
		case *syntax.Print:
			f.print(s.X, s.Line())
		case *syntax.If:
			start := f.open
			for _, branch := range s.Branches {
				f.statements(branch.Stmts)
				f.repeat = &start
			}
			f.statements(s.Else)
			f.repeat = nil
		case *syntax.For:
			f.statements(s.Body.Stmts)
			f.statements(s.Else.Stmts)
		case *syntax.With:
			f.statements(s.Body.Stmts)
		case *syntax.Block:
			f.statements(s.Body.Stmts)
		case *syntax.FilterBlock:
			f.statements(s.Body.Stmts)
		case *syntax.Autoescape:
			f.statements(s.Body.Stmts)
		case *syntax.CallBlock:
			f.statements(s.Caller.Body.Stmts)
		case *syntax.Labelled:
			f.statements(s.Stmts)
		}
	}
}

func (f *flattener) print(x syntax.Expr, number int) {
	if choice, ok := x.(*syntax.Cond); ok && choice.Else != nil && strings.HasSuffix(f.open.text, ".") {
		start := f.open
		f.print(choice.Then, number)
		f.repeat = &start
		f.print(choice.Else, number)
		return
	}
	// {{- macro() }} on a line of its own brings the newline that its dash took away.
	if _, isCall := x.(*syntax.Call); isCall && number > f.ended && strings.TrimSpace(f.open.text) != "" {
		f.write("\n"+strings.Repeat(" ", indentOf(f.open.text)), number, 0)
	}
	f.write(sketch(x), number, 0)
	walk(x, func(node any) bool {
		if word, ok := constantText(node.(syntax.Expr)); ok {
			f.open.words = append(f.open.words, word)
		}
		return true
	})
}

// write adds text that starts on the line number, and moves on by step with each newline.
func (f *flattener) write(text string, number, step int) {
	for i, part := range strings.Split(text, "\n") {
		if i > 0 {
			f.lines, f.open, f.repeat = append(f.lines, f.open), line{}, nil
		}
		if f.repeat != nil && part != "" {
			f.lines, f.open, f.repeat = append(f.lines, f.open), line{text: f.repeat.text}, nil
		}
		f.open.text, f.ended = f.open.text+part, number+i*step
		if f.open.number == 0 && strings.TrimSpace(part) != "" {
			f.open.number = f.ended
		}
	}
}
