// Package jmespath runs JMESPath queries on Python's values. The Go libraries would lose the order of keys and
// the difference between 1 and 1.0.
package jmespath

import (
	"fmt"

	"pinch/internal/value"
)

const maxTokens = 10000

// Search returns what a query selects from data.
func Search(text string, data value.Value) (value.Value, error) {
	tokens, err := tokenize(text)
	if len(tokens) > maxTokens {
		return nil, fmt.Errorf("a JMESPath query exceeds the limit of %d tokens", maxTokens)
	}
	var q query
	if err == nil {
		p := parser{tokens: tokens}
		q = p.expression(0)
		p.expect(kindEnd)
		err = p.err
	}
	if err != nil {
		return nil, fmt.Errorf("Invalid jmespath expression %q: %w", text, err)
	}
	return q(value.OrNone(data))
}

// parser works by operator precedence. After its first error it sees only the end, so that every loop stops.
type parser struct {
	tokens []token
	err    error
}

const (
	powerFlatten = 9
	powerStar    = 20
	powerFilter  = 21
	powerDot     = 40
	powerNot     = 45
)

func power(kind string) int {
	switch kind {
	case "|":
		return 1
	case "||":
		return 2
	case "&&":
		return 3
	case "==", "!=", "<", "<=", ">", ">=":
		return 5
	case "[]":
		return powerFlatten
	case "[?":
		return powerFilter
	case ".":
		return powerDot
	case "[":
		return 55
	}
	return 0
}

func (p *parser) peek(ahead int) string { return p.tokens[min(ahead, len(p.tokens)-1)].kind }

func (p *parser) next() token {
	t := p.tokens[0]
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(kind string) bool {
	found := p.peek(0) == kind
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.unexpected(p.next())
	}
}

func (p *parser) unexpected(t token) query {
	if p.err == nil {
		p.err = fmt.Errorf("unexpected %s at column %d", t.kind, t.at)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
	return current
}

func (p *parser) expression(above int) query {
	q := p.prefix(p.next())
	for above < power(p.peek(0)) {
		q = p.infix(q, p.next())
	}
	return q
}

func (p *parser) prefix(t token) query {
	switch t.kind {
	case kindLiteral:
		return constant(t.value)
	case kindName, kindQuoted:
		if t.kind == kindName && p.accept("(") {
			return callFunction(value.String(t.value), p.list(")"))
		}
		return field(t.value)
	case "@":
		return current
	case "*":
		return project(dictValues, p.projected(powerStar))
	case "&":
		return constant(p.expression(0))
	case "!":
		return pipe(p.expression(powerNot), simple(func(v value.Value) value.Value { return value.Bool(!truth(v)) }))
	case "(":
		defer p.expect(")")
		return p.expression(0)
	case "{":
		return p.selectDict()
	case "[]", "[?":
		return p.infix(current, t)
	case "[":
		if p.peek(0) == kindNumber || p.peek(0) == ":" || p.peek(0) == "*" && p.peek(1) == "]" {
			return p.subscript(current)
		}
		return selectList(p.list("]"))
	}
	return p.unexpected(t)
}

func (p *parser) infix(left query, t token) query {
	switch t.kind {
	case ".":
		if p.accept("*") {
			return project(pipe(left, dictValues), p.projected(powerDot))
		}
		return pipe(left, p.afterDot(powerDot))
	case "|":
		return pipe(left, p.expression(power(t.kind)))
	case "||", "&&":
		return logical(left, p.expression(power(t.kind)), t.kind == "||")
	case "[]":
		return project(pipe(left, flatten), p.projected(powerFlatten))
	case "[?":
		condition := p.expression(0)
		p.expect("]")
		return project(pipe(left, where(condition)), p.projected(powerFilter))
	case "[":
		return p.subscript(left)
	}
	return comparison(t.kind, left, p.expression(power(t.kind)))
}

// subscript reads [*], [n] or a slice, after the bracket.
func (p *parser) subscript(left query) query {
	if p.accept("*") {
		p.expect("]")
		return project(left, p.projected(powerStar))
	}
	var bounds []value.Value
	for more := true; more && len(bounds) < 3; more = len(bounds) < 3 && p.accept(":") {
		bounds = append(bounds, nil)
		if p.peek(0) == kindNumber {
			bounds[len(bounds)-1] = p.next().value
		}
	}
	p.expect("]")
	if len(bounds) == 1 {
		return pipe(left, index(bounds[0]))
	}
	bounds = append(bounds, nil)
	return project(pipe(left, slice(bounds[0], bounds[1], bounds[2])), p.projected(powerStar))
}

// projected reads what a projection applies to each item.
func (p *parser) projected(above int) query {
	switch {
	case power(p.peek(0)) <= powerFlatten:
		return current
	case p.accept("."):
		return p.afterDot(above)
	}
	return p.expression(above)
}

func (p *parser) afterDot(above int) query {
	switch {
	case p.peek(0) == kindName, p.peek(0) == kindQuoted, p.peek(0) == "*":
		return p.expression(above)
	case p.accept("["):
		return selectList(p.list("]"))
	case p.accept("{"):
		return p.selectDict()
	}
	return p.unexpected(p.next())
}

func (p *parser) list(closing string) []query {
	var items []query
	for more := p.peek(0) != closing; more; more = p.accept(",") {
		items = append(items, p.expression(0))
	}
	p.expect(closing)
	return items
}

func (p *parser) selectDict() query {
	var keys []value.Value
	var items []query
	for more := true; more; more = p.accept(",") {
		key := p.next()
		if key.kind != kindName && key.kind != kindQuoted {
			return p.unexpected(key)
		}
		p.expect(":")
		keys, items = append(keys, key.value), append(items, p.expression(0))
	}
	p.expect("}")
	return pipe(selectList(items), onList(func(values []value.Value) (value.Value, error) {
		dict := value.NewDict()
		for i, key := range keys {
			dict.Store(key, values[i])
		}
		return dict, nil
	}))
}
