package py_test

// Operators, methods and formatting are compared with Python through templates, in test/jinja.

import (
	"fmt"
	"testing"

	"pinch/internal/py"
	"pinch/internal/value"
)

func args(keywords *value.Dict, positional ...any) py.Args {
	return py.Args{Pos: value.ListOf(positional...).Items, Kw: keywords}
}

// The texts about the number and names of arguments are Python's for def f(a, b, c=3).
func TestUnpack(t *testing.T) {
	for _, c := range []struct {
		args py.Args
		want string
	}{
		{args(nil, "x", 0), "x false 3"},
		{args(value.DictOf("c", 4, "b", "yes"), "x"), "x true 4"},
		{args(nil), "f() missing 2 required positional arguments: 'a' and 'b'"},
		{args(nil, "x"), "f() missing 1 required positional argument: 'b'"},
		{args(nil, "x", 1, 2, 3), "f() takes from 2 to 3 positional arguments but 4 were given"},
		{args(value.DictOf("d", 1), "x", 1), "f() got an unexpected keyword argument 'd'"},
		{args(value.DictOf("a", 1), "x", 1), "f() got multiple values for argument 'a'"},
		{args(nil, 1, 1), "f() argument 'a' must be str, not int"},
		{args(nil, "x", 1, 1.5), "'float' object cannot be interpreted as an integer"},
	} {
		text, flag, number := "", false, 3
		err := c.args.Unpack("f", "a", &text, "b", &flag, "c?", &number)
		got := fmt.Sprintf("%s %t %d", text, flag, number)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestUnpackTheRest(t *testing.T) {
	var first, named value.Value
	var rest []value.Value
	var keywords *value.Dict
	err := args(value.DictOf("z", 4, "b", 5), 1, 2, 3).Unpack("f", "a", &first, "*", &rest, "b?", &named, "**", &keywords)
	if got, want := value.Repr(value.Tuple{first, value.Tuple(rest), named, keywords}), "(1, (2, 3), 5, {'z': 4})"; got != want || err != nil {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}
