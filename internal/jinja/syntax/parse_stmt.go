package syntax

import (
	"slices"
	"strings"

	"pinch/internal/py"
)

// statement reads a tag from its name, and its body if it has one.
func (p *parser) statement() []Stmt {
	if p.tok.kind != tokenName {
		fail(p.tok.line, "tag name expected")
	}
	name, line := p.tok.text, p.here()
	read := p.reader(name)
	if read == nil && name != "print" {
		p.failUnclosed("Encountered unknown tag "+quote(name)+".", name)
	}
	p.next()
	if name == "print" {
		return p.print()
	}
	p.open = append(p.open, name)
	stmt := read(line)
	p.open = p.open[:len(p.open)-1]
	return []Stmt{stmt}
}

func (p *parser) reader(name string) func(at) Stmt {
	switch name {
	case "if":
		return p.ifStmt
	case "for":
		return p.forStmt
	case "set":
		return p.set
	case "with":
		return p.with
	case "macro":
		return p.macro
	case "call":
		return p.callBlock
	case "block":
		return p.block
	case "include":
		return p.include
	case "import":
		return func(line at) Stmt { return p.importAs(line) }
	case "from":
		return p.fromImport
	case "extends":
		return func(line at) Stmt { return &Extends{line, p.expression()} }
	case "filter":
		return func(line at) Stmt { return &FilterBlock{line, p.filters(nil, true), p.scopedBody("endfilter")} }
	case "autoescape":
		return func(line at) Stmt { return &Autoescape{line, p.expression(), p.scopedBody("endautoescape")} }
	case "do":
		return func(line at) Stmt { return &Do{line, p.tuple(p.expression, false)} }
	case "break":
		return func(line at) Stmt { return &Break{line} }
	case "continue":
		return func(line at) Stmt { return &Continue{line} }
	}
	if i := slices.IndexFunc(p.tags, func(tag Tag) bool { return tag.Name == name }); i >= 0 {
		return func(line at) Stmt { return p.hostTag(line, p.tags[i]) }
	}
	return nil
}

func (p *parser) hostTag(line at, tag Tag) Stmt {
	if tag.Form == ImportTag {
		stmt := p.importAs(line)
		stmt.Tag = &tag
		return stmt
	}
	p.expect("as")
	if tag.Form == CaptureTag {
		return &SetBlock{line, p.target(false), &Filter{at: line, Name: tag.Filter}, p.scopedBody(tag.End)}
	}
	stmt := &Labelled{at: line, Tag: &tag, Label: p.expression()}
	stmt.Stmts, _ = p.body(tag.End)
	return stmt
}

func (p *parser) print() []Stmt {
	var stmts []Stmt
	for p.tok.kind != tokenBlockEnd {
		if len(stmts) > 0 {
			p.expect(",")
		}
		stmts = append(stmts, &Print{p.here(), p.expression()})
	}
	return stmts
}

func (p *parser) ifStmt(line at) Stmt {
	stmt, end := &If{at: line}, "elif"
	for end == "elif" {
		branch := Branch{Test: p.tuple(p.or, false)}
		branch.Stmts, end = p.body("elif", "else", "endif")
		stmt.Branches = append(stmt.Branches, branch)
	}
	if end == "else" {
		stmt.Else, _ = p.body("endif")
	}
	return stmt
}

func (p *parser) forStmt(line at) Stmt {
	stmt := &For{at: line, Target: p.target(false)}
	p.expect("in")
	stmt.Iter = p.tuple(p.or, false)
	if p.accept("if") {
		stmt.Test, stmt.TestTarget = p.expression(), copyTarget(stmt.Target)
	}
	stmt.Recursive = p.accept("recursive")
	firstName, scopedBlocks, end := len(p.names), p.scopedBlocks, ""
	stmt.Body.Stmts, end = p.body("endfor", "else")
	stmt.Loop = p.implicit("loop", firstName)
	if stmt.Recursive || p.scopedBlocks > scopedBlocks {
		stmt.Loop = &Name{at: line, Name: "loop"}
	}
	if end == "else" {
		stmt.Else = p.scopedBody("endfor")
	}
	return stmt
}

func copyTarget(target Expr) Expr {
	tuple, ok := target.(*Tuple)
	if !ok {
		name := *target.(*Name)
		return &name
	}
	items := make([]Expr, len(tuple.Items))
	for i, item := range tuple.Items {
		items[i] = copyTarget(item)
	}
	return &Tuple{tuple.at, items}
}

func (p *parser) set(line at) Stmt {
	target := p.target(true)
	if p.accept("=") {
		return &Set{line, target, p.tuple(p.expression, false)}
	}
	return &SetBlock{line, target, p.filters(nil, false), p.scopedBody("endset")}
}

func (p *parser) with(line at) Stmt {
	stmt := &With{at: line}
	for p.tok.kind != tokenBlockEnd {
		if len(stmt.Targets) > 0 {
			p.expect(",")
		}
		stmt.Targets = append(stmt.Targets, p.target(false))
		p.expect("=")
		stmt.Values = append(stmt.Values, p.expression())
	}
	stmt.Body = p.scopedBody("endwith")
	return stmt
}

func (p *parser) macro(line at) Stmt {
	m := &Macro{at: line, Name: p.targetName()}
	p.signature(m)
	p.macroBody(m, "endmacro")
	return m
}

func (p *parser) callBlock(line at) Stmt {
	caller := &Macro{at: line}
	if p.tok.is("(") {
		p.signature(caller)
	}
	call, ok := p.expression().(*Call)
	if !ok {
		fail(line.Line(), "expected call")
	}
	p.macroBody(caller, "endcall")
	return &CallBlock{line, call, caller}
}

func (p *parser) signature(m *Macro) {
	p.expect("(")
	for !p.tok.is(")") {
		if len(m.Params) > 0 {
			p.expect(",")
		}
		param := p.targetName()
		if m.paramIndex(param.Name) >= 0 {
			fail(param.Line(), "duplicate argument %s in macro definition", quote(param.Name))
		}
		p.names = append(p.names, param)
		if p.accept("=") {
			m.Defaults = append(m.Defaults, p.expression())
		} else if len(m.Defaults) > 0 {
			fail(p.tok.line, "non-default argument follows default argument")
		}
		m.Params = append(m.Params, param)
	}
	p.next()
}

// paramIndex returns the position of a parameter, or -1.
func (m *Macro) paramIndex(name string) int {
	return slices.IndexFunc(m.Params, func(param *Name) bool { return param.Name == name })
}

func (p *parser) macroBody(m *Macro, end string) {
	firstName := len(p.names)
	m.Body = p.scopedBody(end)
	special := func(name string) *Name {
		if m.paramIndex(name) >= 0 {
			return nil
		}
		return p.implicit(name, firstName)
	}
	m.Caller, m.Varargs, m.Kwargs = special("caller"), special("varargs"), special("kwargs")
	if i := m.paramIndex("caller"); i >= 0 && i < len(m.Params)-len(m.Defaults) && p.implicit("caller", firstName) != nil {
		fail(m.Line(), `When defining macros or call blocks the special "caller" argument must be omitted or be given a default.`)
	}
}

func (p *parser) block(line at) Stmt {
	b := &Block{at: line, Name: p.expectKind(tokenName).text, Scoped: p.accept("scoped"), Required: p.accept("required")}
	if p.tok.is("-") {
		fail(p.tok.line, "Block names in Jinja have to be valid Python identifiers and may not contain hyphens, use an underscore instead.")
	}
	if b.Scoped {
		p.scopedBlocks++
	}
	firstName := len(p.names)
	b.Body = p.scopedBody("endblock")
	p.names = p.names[:firstName]
	for _, stmt := range b.Body.Stmts {
		if text, ok := stmt.(*Text); b.Required && (!ok || strings.TrimFunc(text.Text, py.IsSpace) != "") {
			fail(p.tok.line, "Required blocks can only contain comments or whitespace")
		}
	}
	p.accept(b.Name)
	return b
}

// context reads "with context" or "without context", and reports whether it was there.
func (p *parser) context(with *bool) bool {
	if (p.tok.is("with") || p.tok.is("without")) && p.peek().is("context") {
		*with = p.next().text == "with"
		p.next()
		return true
	}
	return false
}

func (p *parser) include(line at) Stmt {
	stmt := &Include{at: line, Template: p.expression(), WithContext: true}
	if p.tok.is("ignore") && p.peek().is("missing") {
		stmt.IgnoreMissing = true
		p.next()
		p.next()
	}
	p.context(&stmt.WithContext)
	return stmt
}

func (p *parser) importAs(line at) *Import {
	stmt := &Import{at: line, Template: p.expression()}
	p.expect("as")
	stmt.Target = p.targetName()
	p.context(&stmt.WithContext)
	return stmt
}

func (p *parser) fromImport(line at) Stmt {
	stmt := &Import{at: line, Template: p.expression()}
	p.expect("import")
	for !p.context(&stmt.WithContext) {
		target := p.targetName()
		name := target.Name
		if strings.HasPrefix(name, "_") {
			fail(target.Line(), "names starting with an underline can not be imported")
		}
		if p.accept("as") {
			target = p.targetName()
		}
		stmt.Names = append(stmt.Names, ImportedName{name, target})
		if p.context(&stmt.WithContext) || !p.accept(",") {
			break
		}
	}
	return stmt
}
