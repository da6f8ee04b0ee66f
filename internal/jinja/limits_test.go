package jinja_test

import (
	"strings"
	"testing"

	"pinch/internal/jinja"
	"pinch/internal/jinja/syntax"
)

// grow returns a template that replaces v by an expression of it many times, and then uses it.
func grow(start, step, times, use string) string {
	step = strings.ReplaceAll(step, "$", "ns.v")
	return "{% set ns = namespace(v=" + start + ") %}{% for i in range(" + times + ") %}{% set ns.v = " + step +
		" %}{% endfor %}{{ " + strings.ReplaceAll(use, "$", "ns.v") + " }}"
}

func TestLimitsGiveShortRefusals(t *testing.T) {
	env := &jinja.Env{Load: files{"self": `{% include 'self' %}`, "own parent": `{% extends 'own parent' %}`}.loader(syntax.Options{})}
	const (
		recursion = "recursion exceeds the limit of"
		text      = "a string exceeds the limit of 134217728 bytes"
		items     = "a collection exceeds the limit of 4000000 items"
		nesting   = "the nesting of a value exceeds the limit of 900 levels"
		integer   = "an integer exceeds the limit of"
		template  = "the nesting of the template exceeds the limit of 1000 levels"
	)
	for _, c := range []struct{ name, text, want string }{
		{"macro", `{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}`, recursion},
		{"macro default", `{% macro m(a=m()) %}{% endmacro %}{{ m() }}`, recursion},
		{"macro in deep expression", `{% macro m() %}{{ m()` + strings.Repeat(" | e", 900) + ` }}{% endmacro %}{{ m() }}`, recursion},
		{"include", `{% include 'self' %}`, recursion},
		{"extends", `{% extends 'own parent' %}`, recursion},
		{"block", `{% block a %}{{ self.a() }}{% endblock %}`, recursion},
		{"loop", `{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}`, recursion},
		{"range", `{{ range(10 ** 12) | list }}`, "MAX_RANGE (100000)"},
		{"repeated text", `{{ 'ab' * 10 ** 12 }}`, text},
		{"repeated list", `{{ [1] * 10 ** 12 }}`, items},
		{"padding", `{{ 'a'.ljust(10 ** 12) }}`, text},
		{"format width", `{{ '{:999999999999}'.format(1) }}`, text},
		{"percent precision", `{{ '%.999999999999f' % 1 }}`, text},
		{"replace", `{{ ('a' * 100000).replace('a', 'b' * 100000) }}`, text},
		{"indent", `{{ ('a\n' * 10000) | indent(100000) }}`, text},
		{"batch", `{{ [1] | batch(10 ** 12, 0) | list }}`, items},
		{"power", `{{ 9 ** (9 ** 9) }}`, integer},
		{"squares", grow("3", "$ * $", "99", "1"), integer},
		{"doubled text", grow("'a'", "$ + $", "99", "1"), text},
		{"shared lists", grow("[]", "[$, $]", "99", "$"), items},
		{"shared lists as JSON", grow("[]", "[$, $]", "99", "$ | tojson"), items},
		{"shared lists compared", grow("[]", "[$, $]", "99", "$ == $[:]"), items},
		{"shared tuples as a key", grow("()", "($, $)", "99", "{$: 1}"), items},
		{"shared text", `{{ ['a' * 100000] * 100000 }}`, text},
		{"deep list", grow("[]", "[$]", "5000", "$"), nesting},
		{"namespace in itself", grow("1", "ns", "1", "$"), nesting},
		{"view in itself", `{% set l = [] %}{% do l.append({1: l}.values()) %}{{ l }}`, nesting},
		{"generators", grow("[1]", "$ | select", "5000", "$ | list"), "generators exceeds the limit of 900"},
		{"output", `{% set a = 'a' * 70000000 %}{{ a }}{{ a }}`, "the output exceeds the limit of 134217728 bytes"},
		{"brackets", "{{ " + strings.Repeat("(", 5000), template},
		{"operators", "{{ 1" + strings.Repeat("+1", 5000) + " }}", template},
		{"statements", strings.Repeat("{% if 1 %}", 5000), template},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := render(t.Context(), env, c.text)
			if err == nil || !strings.Contains(err.Error(), c.want) || len(err.Error()) > 600 {
				t.Errorf("got %.1000v, want a short error with %q", err, c.want)
			}
		})
	}
}

func TestLimitsLeaveRoom(t *testing.T) {
	env := new(jinja.Env)
	wantOutput(t, env, `{% macro m(i) %}{{ m(i - 1) if i else 'end' }}{% endmacro %}{{ m(900) }}`, "end")
	wantOutput(t, env, `{{ range(100000) | map('string') | join | length }}`, "488890")
}
