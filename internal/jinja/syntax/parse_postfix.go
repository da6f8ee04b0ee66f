package syntax

import "slices"

// postfix reads the attributes, subscripts and calls after x.
func (p *parser) postfix(x Expr) Expr {
	for {
		switch line := p.here(); {
		case p.accept("."):
			switch t := p.next(); t.kind {
			case tokenName:
				x = &Attr{line, x, t.text}
			case tokenInteger:
				x = &Item{line, x, &Const{line, t.number}}
			default:
				fail(t.line, "expected name or number")
			}
		case p.accept("["):
			x = &Item{line, x, p.subscripts()}
		case p.tok.is("("):
			x = &Call{line, x, p.args()}
		default:
			return x
		}
	}
}

func (p *parser) subscripts() Expr {
	keys := &Tuple{at: p.here()}
	for !p.accept("]") {
		if len(keys.Items) > 0 {
			p.expect(",")
		}
		keys.Items = append(keys.Items, p.subscript())
	}
	if len(keys.Items) == 1 {
		return keys.Items[0]
	}
	for _, key := range keys.Items {
		if _, ok := key.(*Slice); ok {
			fail(key.Line(), "a slice cannot be one of several subscripts")
		}
	}
	return keys
}

func (p *parser) subscript() Expr {
	line := p.here()
	var start Expr
	if !p.tok.is(":") {
		start = p.expression()
	}
	if !p.accept(":") {
		return start
	}
	slice := &Slice{at: line, Start: start}
	if !p.tok.is(":") && !p.tok.is("]") && !p.tok.is(",") {
		slice.Stop = p.expression()
	}
	if p.accept(":") && !p.tok.is("]") && !p.tok.is(",") {
		slice.Step = p.expression()
	}
	return slice
}

func (p *parser) args() Args {
	var args Args
	line := p.expect("(").line
	ensure := func(ok bool) {
		if !ok {
			fail(line, "invalid syntax for function call expression")
		}
	}
	p.commaList(")", func() {
		ensure(args.StarStar == nil)
		switch {
		case p.accept("*"):
			ensure(args.Star == nil)
			args.Star = p.expression()
		case p.accept("**"):
			args.StarStar = p.expression()
		case p.tok.kind == tokenName && p.peek().is("="):
			name := p.next().text
			if slices.ContainsFunc(args.Keywords, func(k Keyword) bool { return k.Name == name }) {
				fail(line, "keyword argument repeated: %s", name)
			}
			p.next()
			args.Keywords = append(args.Keywords, Keyword{name, p.expression()})
		default:
			ensure(args.Star == nil && len(args.Keywords) == 0)
			args.Pos = append(args.Pos, p.expression())
		}
	})
	return args
}

func (p *parser) dottedName() string {
	name := []byte(p.expectKind(tokenName).text)
	for p.accept(".") {
		name = append(append(name, '.'), p.expectKind(tokenName).text...)
	}
	return string(name)
}

// filters reads a chain of filters on x, or returns nil if there is none. With bare, the first has no "|" before it.
func (p *parser) filters(x Expr, bare bool) *Filter {
	var filter *Filter
	for ; bare || p.accept("|"); bare = false {
		filter = &Filter{at: p.here(), X: x, Name: p.dottedName()}
		if p.tok.is("(") {
			filter.Args = p.args()
		}
		x = filter
	}
	return filter
}

func (p *parser) test(x Expr) Expr {
	line := at(p.next().line)
	negated := p.accept("not")
	test := &Filter{at: line, X: x, Name: p.dottedName(), IsTest: true}
	switch t := p.tok; {
	case t.is("("):
		test.Args = p.args()
	case t.is("is"):
		fail(t.line, "You cannot chain multiple tests with is")
	case t.is("else"), t.is("or"), t.is("and"):
	case t.kind == tokenName, t.kind == tokenString, t.number != nil, t.is("["), t.is("{"):
		test.Args.Pos = []Expr{p.postfix(p.primary())}
	}
	if negated {
		return &Not{line, test}
	}
	return test
}
