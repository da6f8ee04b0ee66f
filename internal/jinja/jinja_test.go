package jinja_test

// The language itself is compared with Jinja2 in test/jinja. These tests cover what a host sees.

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"pinch/internal/jinja"
	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

type files map[string]string

func (f files) loader(options syntax.Options) func(context.Context, string) (*jinja.Template, error) {
	return func(_ context.Context, name string) (*jinja.Template, error) {
		text, ok := f[name]
		if !ok {
			return nil, jinja.ErrNotFound
		}
		return jinja.Parse(name, text, options)
	}
}

func render(ctx context.Context, env *jinja.Env, text string, tags ...syntax.Tag) (string, error) {
	tmpl, err := jinja.Parse("dir/main", text, syntax.Options{Tags: tags})
	if err != nil {
		return "", err
	}
	return env.Render(ctx, tmpl, nil)
}

func wantOutput(t *testing.T, env *jinja.Env, text, want string, tags ...syntax.Tag) {
	t.Helper()
	if got, err := render(t.Context(), env, text, tags...); got != want || err != nil {
		t.Errorf("%s\ngave %q, %v\nwant %q", text, got, err, want)
	}
}

func only(name string, fn py.Func) func(string) py.Func {
	return func(asked string) py.Func {
		if asked != name {
			return nil
		}
		return fn
	}
}

func describeArgs(_ context.Context, args py.Args) (value.Value, error) {
	args, err := jinja.PlainArgs(args)
	return value.Str(value.Repr(value.Tuple(args.Pos)) + value.Repr(args.Kw)), err
}

func TestHostFunctionsReplaceBuiltinOnes(t *testing.T) {
	env := &jinja.Env{
		Filter: only("upper", describeArgs),
		Test: only("long", func(_ context.Context, args py.Args) (value.Value, error) {
			var text string
			err := args.Unpack("long", "text", &text)
			return value.Bool(len(text) > 1), err
		}),
	}
	wantOutput(t, env, `{{ 'a' | upper(1, k=2) }} {{ 'B' | lower }}`, `('a', 1){'k': 2} b`)
	wantOutput(t, env, `{{ ['a', 'bc'] | select('long') | map('upper') | join }}`, `('bc',){}`)
}

// registry is an object such as Salt's table of functions.
type registry struct{}

func (registry) TypeName() string               { return "Registry" }
func (registry) Contains(v value.Value) bool    { return value.Equal(v, value.Str("a.b")) }
func (r registry) Attr(name string) value.Value { return r.Item(value.Str("a." + name)) }

func (r registry) Item(key value.Value) value.Value {
	if !r.Contains(key) {
		return nil
	}
	return py.Func(describeArgs)
}

func TestHostObjects(t *testing.T) {
	env := &jinja.Env{Globals: value.DictOf("r", registry{})}
	wantOutput(t, env, `{{ r['a.b'](1) }} {{ r.b(k=1) }} {{ 'a.b' in r }} {{ 'x' in r }} {{ r.x is defined }}`,
		`(1,){} (){'k': 1} True False False`)
}

func TestPlainValues(t *testing.T) {
	env := &jinja.Env{Globals: value.DictOf("f", py.Func(describeArgs))}
	wantOutput(t, env, `{{ f({'a' | safe: [range(2), {1: 2}.items()]}, k=(['b' | safe] | select,)) }}`,
		`({'a': [[0, 1], [(1, 2)]]},){'k': (['b'],)}`)
	wantOutput(t, env, `{% set l = [] %}{% do l.append(l) %}{{ f(l) }}`, `([[...]],){}`)
	if _, err := render(t.Context(), env, `{{ f(k={'a': [nope]}) }}`); py.ClassOf(err) != jinja.ClassUndefined {
		t.Errorf("a nested undefined value gave %v", err)
	}
	shared := value.DictOf("a", value.ListOf(1))
	if got, err := jinja.Plain(shared); got != value.Value(shared) || err != nil {
		t.Errorf("a plain dict was not returned itself: %v", err)
	}
}

func TestVariables(t *testing.T) {
	env := &jinja.Env{Globals: value.DictOf("f", py.Func(func(ctx context.Context, _ py.Args) (value.Value, error) {
		return value.NewList(jinja.Variables(ctx).Keys()...), nil
	}))}
	wantOutput(t, env, `{% set a = 1 %}{% for b in [1] %}{{ f() }}{% endfor %}`, `['f', 'a', 'b']`)
}

func TestLoaderIsAskedOnceAndChangesGlobals(t *testing.T) {
	env := &jinja.Env{Globals: value.DictOf("file", "main")}
	load := files{"dir/a": `{{ file }} {% include 'b' without context %} {{ file }}`, "b": `{{ file }}`}.loader(syntax.Options{})
	var asked []string
	env.Load = func(ctx context.Context, name string) (*jinja.Template, error) {
		asked = append(asked, name)
		env.Globals.Set("file", name)
		return load(ctx, name)
	}
	wantOutput(t, env, `{% import 'dir/a' as a %}{{ a }}|{% include 'dir/a' %}|{{ file }}`, `dir/a b dir/a|main b main|main`)
	if want := []string{"dir/a", "b"}; !slices.Equal(asked, want) {
		t.Errorf("loaded %q, want %q", asked, want)
	}
}

func TestHostTags(t *testing.T) {
	var labels []string
	note := func(_ context.Context, label value.Value, run func() error) error {
		labels = append(labels, value.String(label))
		return run()
	}
	tags := []syntax.Tag{
		{Name: "load_int", Form: syntax.CaptureTag, End: "endload", Filter: "int"},
		{Name: "import_int", Form: syntax.ImportTag, Filter: "int", Around: note},
		{Name: "timed", Form: syntax.BlockTag, End: "endtimed", Around: note},
	}
	env := &jinja.Env{Load: files{"n": `{{ a | d(5) }}`, "lib": `{% import_int 'n' as n %}`}.loader(syntax.Options{Tags: tags})}
	wantOutput(t, env, `{% load_int as a %}4{{ 1 }}{% endload %}{% import_int 'n' as b with context %}`+
		`{% timed as 'x' ~ 1 %}{% from 'lib' import n %}>{% endtimed %}{{ [a, b, n] }}`, `>[41, 41, 5]`, tags...)
	if want := []string{"n", "x1", "n"}; !slices.Equal(labels, want) {
		t.Errorf("labels are %q, want %q", labels, want)
	}
}

func TestErrorShowsPlaceAndWayThere(t *testing.T) {
	env := &jinja.Env{Load: files{
		"outer": "\n{% if true %}\n{% from 'lib' import m %}{{ m() }}\n{% endif %}",
		"lib":   "one\ntwo\n{% macro m() %}\n{% for i in [1] %}\n{{ nope }}\n{% endfor %}\n{% endmacro %}\nlast",
	}.loader(syntax.Options{})}
	_, err := render(t.Context(), env, "{% include 'outer' %}")
	const want = `lib, line 5: 'nope' is undefined
reached from outer, line 3
reached from dir/main, line 1`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestErrorPlaces(t *testing.T) {
	failure := errors.New("no access")
	env := &jinja.Env{
		Load:    files{"broken": "\n\n{% if %}", "child": "\n{% extends 'base' %}", "base": "{{ fail() }}"}.loader(syntax.Options{}),
		Globals: value.DictOf("fail", py.Func(func(context.Context, py.Args) (value.Value, error) { return nil, failure })),
	}
	for text, want := range map[string][]jinja.Place{
		"\n{% import 'broken' as b %}":               {{"broken", 3}, {"dir/main", 2}},
		"{% include 'child' %}":                      {{"base", 1}, {"child", 2}, {"dir/main", 1}},
		"{% if false %}\n{% elif nope %}{% endif %}": {{"dir/main", 2}},
		"a\r\nb\r\n{% include 'absent' %}":           {{"dir/main", 3}},
	} {
		_, err := render(t.Context(), env, text)
		located, ok := errors.AsType[*jinja.Error](err)
		if !ok || !slices.Equal(append([]jinja.Place{located.Place}, located.Via...), want) {
			t.Errorf("%q gave %v, want the places %v", text, err, want)
		}
	}
	if _, err := render(t.Context(), env, "{{ fail() }}"); !errors.Is(err, failure) {
		t.Errorf("the host's error was lost: %v", err)
	}
}

func TestCancellation(t *testing.T) {
	for _, endless := range []string{
		`{% for a in range(100000) %}{% for b in range(100000) if false %}{% endfor %}{% endfor %}`,
		`{% macro m(i) %}{{ m(i - 1) ~ m(i - 1) if i }}{% endmacro %}{{ m(99) }}`,
	} {
		ctx, cancel := context.WithCancel(t.Context())
		env := &jinja.Env{Globals: value.DictOf("stop", py.Func(func(context.Context, py.Args) (value.Value, error) {
			cancel()
			return nil, nil
		}))}
		if _, err := render(ctx, env, "{{ stop() }}"+endless); !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave %v", endless, err)
		}
		cancel()
	}
}

func TestConcurrentRenderingsShareNothing(t *testing.T) {
	env := &jinja.Env{Load: files{"lib": `{% set l = [] %}`}.loader(syntax.Options{})}
	tmpl, err := jinja.Parse("main", `{% from 'lib' import l %}{% for i in range(n) %}{% do l.append('x') %}{% endfor %}{{ l | join }}`, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for n := range 16 {
		group.Go(func() {
			if got, err := env.Render(t.Context(), tmpl, value.DictOf("n", n)); got != strings.Repeat("x", n) {
				t.Errorf("n=%d gave %q, %v", n, got, err)
			}
		})
	}
	group.Wait()
}
