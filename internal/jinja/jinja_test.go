package jinja

import (
	"testing"

	"pinch/internal/jinja/syntax"
)

func TestSmoke(t *testing.T) {
	tmpl, err := Parse("a", `{% set d = {'a': [1]} %}{% macro m(x, y=2) %}{{ x ~ y }}{% endmacro %}{% for k, v in d.items() if k %}{% do v.append(loop.index) %}{{ m(k) }}{% endfor %} {{ d }} {{ '%s-%03d' % ('a', 4) }} {{ '{:>4}'.format(d.a|join(',')) }}`, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got, err := new(Env).Render(t.Context(), tmpl, nil)
	if want := "a2 {'a': [1, 1]} a-004  1,1"; got != want {
		t.Fatal(got, err)
	}
}
