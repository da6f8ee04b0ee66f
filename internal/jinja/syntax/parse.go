package syntax

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/py"
)

// Error is a mistake in a template's syntax.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return e.Message }

// maxNesting bounds brackets, statements and chains of operators, and so the stack that a template can use.
const maxNesting = 1000

// Parse reads a template. Its error is an *Error.
func Parse(text string, options Options) (tree *Template, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *Error:
			tree, err = nil, failure
		default:
			panic(failure)
		}
	}()
	p := &parser{tokens: lex(text, options.withDefaults()), tags: options.Tags}
	p.tok = p.tokenAt(0)
	tree = &Template{Body: Body{Stmts: p.statements(nil)}}
	resolve(tree)
	return tree, nil
}

// fail ends Parse with an error.
func fail(line int, format string, args ...any) { panic(&Error{line, fmt.Sprintf(format, args...)}) }

func checkNesting(depth, line int) {
	if depth > maxNesting {
		fail(line, "%v", py.LimitError("the nesting of the template", maxNesting, "levels"))
	}
}

type parser struct {
	tokens []token
	pos    int
	tok    token // the current one
	tags   []Tag
	depth  int

	open  []string   // the statements being read
	ends  [][]string // for each body being read, the tags that may end it
	names []*Name    // every variable so far, outside blocks that have ended

	scopedBlocks int
}

func (p *parser) tokenAt(pos int) token {
	t := p.tokens[min(pos, len(p.tokens)-1)]
	if t.kind == tokenError {
		fail(t.line, "%s", t.text)
	}
	return t
}

func (p *parser) here() at { return at(p.tok.line) }

func (p *parser) peek() token { return p.tokenAt(p.pos + 1) }

// next returns the current token and moves on.
func (p *parser) next() token {
	t := p.tok
	p.pos++
	p.tok = p.tokenAt(p.pos)
	return t
}

// accept skips the given name or operator, if it comes next.
func (p *parser) accept(text string) bool {
	if !p.tok.is(text) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) token {
	if !p.tok.is(text) {
		p.unexpected(text)
	}
	return p.next()
}

func (p *parser) expectKind(kind tokenKind) token {
	if p.tok.kind != kind {
		p.unexpected(kind.String())
	}
	return p.next()
}

func (p *parser) unexpected(want string) {
	if p.tok.kind == tokenEOF {
		fail(p.tok.line, "unexpected end of template, expected %s.", quote(want))
	}
	fail(p.tok.line, "expected token %s, got %s", quote(want), quote(p.tok.describe()))
}

func (p *parser) enter() {
	p.depth++
	checkNesting(p.depth, p.tok.line)
}

func (p *parser) leave() { p.depth-- }

// statements reads up to the name of one of the tags in ends, or to the end of the template.
func (p *parser) statements(ends []string) []Stmt {
	p.enter()
	defer p.leave()
	var stmts []Stmt
	for p.tok.kind != tokenEOF {
		switch t := p.next(); t.kind {
		case tokenData:
			stmts = append(stmts, &Text{at(t.line), t.text})
		case tokenVariableBegin:
			stmts = append(stmts, &Print{p.here(), p.tuple(p.expression, false)})
			p.expectKind(tokenVariableEnd)
		default:
			if slices.ContainsFunc(ends, p.tok.is) {
				return stmts
			}
			stmts = append(stmts, p.statement()...)
			p.expectKind(tokenBlockEnd)
		}
	}
	return stmts
}

// body reads the rest of an opening tag and what follows, and returns that and the name of the tag that ended it.
func (p *parser) body(ends ...string) ([]Stmt, string) {
	p.accept(":")
	p.expectKind(tokenBlockEnd)
	p.ends = append(p.ends, ends)
	stmts := p.statements(ends)
	if p.tok.kind == tokenEOF {
		p.failUnclosed("Unexpected end of template.", "")
	}
	p.ends = p.ends[:len(p.ends)-1]
	return stmts, p.next().text
}

func (p *parser) scopedBody(end string) Body {
	stmts, _ := p.body(end)
	return Body{Stmts: stmts}
}

// failUnclosed reports a problem together with the tags that are due.
func (p *parser) failUnclosed(message, tag string) {
	if len(p.ends) > 0 {
		wanted := "'" + strings.Join(p.ends[len(p.ends)-1], "' or '") + "'"
		if slices.Contains(slices.Concat(p.ends...), tag) {
			message += " You probably made a nesting mistake. Jinja is expecting this tag, but currently looking for " + wanted + "."
		} else {
			message += " Jinja was looking for the following tags: " + wanted + "."
		}
	}
	if len(p.open) > 0 {
		message += " The innermost block that needs to be closed is " + quote(p.open[len(p.open)-1]) + "."
	}
	fail(p.tok.line, "%s", message)
}

// implicit returns a parameter called name if the variables since the start'th read it before they assign it.
func (p *parser) implicit(name string, start int) *Name {
	for _, n := range p.names[start:] {
		if n.Name == name {
			if n.stored {
				break
			}
			return &Name{at: n.at, Name: name}
		}
	}
	return nil
}
