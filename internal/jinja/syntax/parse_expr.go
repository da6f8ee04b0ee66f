package syntax

import (
	"slices"

	"pinch/internal/py"
	"pinch/internal/value"
)

// tuple reads one item, or several with commas between them.
func (p *parser) tuple(item func() Expr, inParentheses bool) Expr {
	tuple := &Tuple{at: p.here()}
	for p.tok.kind != tokenVariableEnd && p.tok.kind != tokenBlockEnd && !p.tok.is(")") {
		x := item()
		if !p.tok.is(",") && len(tuple.Items) == 0 {
			return x
		}
		if tuple.Items = append(tuple.Items, x); !p.accept(",") {
			break
		}
	}
	if len(tuple.Items) == 0 && !inParentheses {
		fail(p.tok.line, "Expected an expression, got %s", quote(p.tok.describe()))
	}
	return tuple
}

func (p *parser) expression() Expr {
	p.enter()
	defer p.leave()
	line := p.here()
	x := p.or()
	for p.accept("if") {
		cond := &Cond{at: line, Then: x, Test: p.or()}
		if p.accept("else") {
			cond.Else = p.expression()
		}
		x, line = cond, p.here()
	}
	return x
}

func (p *parser) or() Expr {
	line, x := p.here(), p.and()
	for p.accept("or") {
		x = &Logic{line, true, x, p.and()}
	}
	return x
}

func (p *parser) and() Expr {
	line, x := p.here(), p.not()
	for p.accept("and") {
		x = &Logic{line, false, x, p.not()}
	}
	return x
}

func (p *parser) not() Expr {
	if !p.tok.is("not") {
		return p.compare()
	}
	p.enter()
	defer p.leave()
	return &Not{at(p.next().line), p.not()}
}

// operator skips one of ops and returns it, or else returns "".
func (p *parser) operator(ops ...py.Op) py.Op {
	if (p.tok.kind == tokenOperator || p.tok.kind == tokenName) && slices.Contains(ops, py.Op(p.tok.text)) {
		return py.Op(p.next().text)
	}
	return ""
}

func (p *parser) comparison() py.Op {
	if p.tok.is("not") && p.peek().is("in") {
		p.next()
		p.next()
		return py.NotIn
	}
	return p.operator(py.Eq, py.Ne, py.Lt, py.Le, py.Gt, py.Ge, py.In)
}

func (p *parser) compare() Expr {
	line, x := p.here(), p.sum()
	op := p.comparison()
	if op == "" {
		return x
	}
	chain := &Compare{at: line, X: x}
	for ; op != ""; op = p.comparison() {
		chain.Ops, chain.Operands = append(chain.Ops, op), append(chain.Operands, p.sum())
	}
	return chain
}

func (p *parser) binary(operand func() Expr, ops ...py.Op) Expr {
	line, x := p.here(), operand()
	for op := p.operator(ops...); op != ""; op = p.operator(ops...) {
		x = &Binary{line, op, x, operand()}
	}
	return x
}

func (p *parser) sum() Expr { return p.binary(p.concat, py.Add, py.Sub) }

func (p *parser) concat() Expr {
	line, x := p.here(), p.product()
	if !p.tok.is("~") {
		return x
	}
	concat := &Concat{line, []Expr{x}}
	for p.accept("~") {
		concat.Items = append(concat.Items, p.product())
	}
	return concat
}

func (p *parser) product() Expr { return p.binary(p.power, py.Mul, py.Div, py.FloorDiv, py.Mod) }

func (p *parser) power() Expr { return p.binary(p.filtered, py.Pow) }

// filtered reads an operand with its filters and tests. They bind less tightly than a sign.
func (p *parser) filtered() Expr {
	x := p.unary()
	for {
		switch {
		case p.tok.is("|"):
			x = p.filters(x, false)
		case p.tok.is("is"):
			x = p.test(x)
		case p.tok.is("("):
			x = &Call{p.here(), x, p.args()}
		default:
			return x
		}
	}
}

func (p *parser) unary() Expr {
	if !p.tok.is("-") && !p.tok.is("+") {
		return p.postfix(p.primary())
	}
	p.enter()
	defer p.leave()
	sign := p.next()
	return &Sign{at(sign.line), sign.text == "-", p.unary()}
}

func namedConstant(name string) value.Value {
	switch name {
	case "true", "True":
		return value.True
	case "false", "False":
		return value.False
	case "none", "None":
		return value.None
	}
	return nil
}

func (p *parser) primary() Expr {
	line := p.here()
	switch {
	case p.tok.kind == tokenName:
		text := p.next().text
		if constant := namedConstant(text); constant != nil {
			return &Const{line, constant}
		}
		name := &Name{at: line, Name: text}
		p.names = append(p.names, name)
		return name
	case p.tok.kind == tokenString:
		var text []byte
		for p.tok.kind == tokenString {
			text = append(text, p.next().text...)
		}
		return &Const{line, value.Str(text)}
	case p.tok.number != nil:
		return &Const{line, p.next().number}
	case p.accept("("):
		x := p.tuple(p.expression, true)
		p.expect(")")
		return x
	case p.accept("["):
		list := &List{at: line}
		p.commaList("]", func() { list.Items = append(list.Items, p.expression()) })
		return list
	case p.accept("{"):
		dict := &Dict{at: line}
		p.commaList("}", func() {
			dict.Keys = append(dict.Keys, p.expression())
			p.expect(":")
			dict.Values = append(dict.Values, p.expression())
		})
		return dict
	}
	fail(p.tok.line, "unexpected %s", quote(p.tok.describe()))
	return nil
}

// commaList reads items up to and including a closing bracket. A comma may follow the last.
func (p *parser) commaList(end string, item func()) {
	for !p.accept(end) {
		if item(); !p.tok.is(end) {
			p.expect(",")
		}
	}
}
