package syntax

import (
	"fmt"
	"strings"
)

// target reads what an assignment or a loop assigns to.
func (p *parser) target(withNamespace bool) Expr {
	target := p.tuple(func() Expr {
		x := p.primary()
		if name, ok := x.(*Name); ok && withNamespace && p.accept(".") {
			return &NamespaceRef{name.at, name, p.expectKind(tokenName).text}
		}
		return x
	}, false)
	if !markStored(target) {
		kind := strings.TrimPrefix(fmt.Sprintf("%T", target), "*syntax.")
		fail(target.Line(), "can't assign to %s", quote(strings.ToLower(kind)))
	}
	return target
}

// markStored marks the names in a target, and reports whether it can be assigned to.
func markStored(target Expr) bool {
	switch target := target.(type) {
	case *Name:
		target.stored = true
	case *Tuple:
		for _, item := range target.Items {
			if !markStored(item) {
				return false
			}
		}
	case *NamespaceRef:
	default:
		return false
	}
	return true
}

func (p *parser) targetName() *Name {
	t := p.expectKind(tokenName)
	if namedConstant(t.text) != nil {
		fail(t.line, "can't assign to 'name'")
	}
	return &Name{at: at(t.line), Name: t.text, stored: true}
}
