package py

import (
	"context"

	"pinch/internal/value"
)

// Attr is getattr(v, name), or nil if there is no such attribute.
func Attr(v value.Value, name string) value.Value {
	switch v := v.(type) {
	case *value.Dict:
		if name == "move_to_end" && !v.IsOrdered() {
			return nil
		}
		return bind(v, name, v, dictMethod(name))
	case value.Str:
		return bind(v, name, string(v), strMethod(name))
	case *value.List:
		if method := listMethod(name); method != nil {
			return bind(v, name, v, method)
		}
		return sequenceAttr(v, name)
	case value.Tuple:
		return sequenceAttr(v, name)
	case value.Bytes:
		return bind(v, name, v, bytesMethod(name))
	case *value.Set:
		return bind(v, name, v, setMethod(name))
	case value.Int, value.Bool, value.BigInt:
		return intAttr(v, name)
	case value.Float:
		return floatAttr(v, name)
	case value.DateTime:
		return dateTimeAttr(v, name)
	case hasAttrs:
		return v.Attr(name)
	}
	return nil
}

// call is one call of a method.
type call struct {
	Args
	ctx  context.Context
	name string
}

func (c call) unpack(params ...any) error { return c.Unpack(c.name, params...) }

// method is the code of a method on values that Go holds as T.
type method[T any] func(self T, c call) (value.Value, error)

// boundMethod is a method together with the value that it was taken from.
type boundMethod[T any] struct {
	owner value.Value
	name  string
	self  T
	code  method[T]
}

// bind returns a method of owner, or nil if code is nil.
func bind[T any](owner value.Value, name string, self T, code method[T]) value.Value {
	if code == nil {
		return nil
	}
	return &boundMethod[T]{owner, name, self, code}
}

// getter returns a method without parameters.
func getter(owner value.Value, name string, get func() value.Value) value.Value {
	return bind(owner, name, get, func(get func() value.Value, c call) (value.Value, error) { return get(), c.unpack() })
}

func (*boundMethod[T]) TypeName() string { return "builtin_function_or_method" }

func (m *boundMethod[T]) Repr() string {
	return "<built-in method " + m.name + " of " + m.owner.TypeName() + " object>"
}

func (m *boundMethod[T]) Call(ctx context.Context, args Args) (value.Value, error) {
	result, err := m.code(m.self, call{args, ctx, m.name})
	if err != nil {
		return nil, err
	}
	return value.OrNone(result), nil
}
