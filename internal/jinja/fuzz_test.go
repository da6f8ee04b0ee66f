package jinja_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"pinch/internal/jinja"
	"pinch/internal/jinja/syntax"
	"pinch/internal/value"
)

// FuzzRender checks that no template causes a panic, and that every error has a place.
func FuzzRender(f *testing.F) {
	for _, seed := range []string{
		stateTemplate,
		`{{ '%-5.2f|%r' % (1.5, users) }}{{ '{0[0]:>{1},}'.format([10 ** 20], 30) }}{{ 'a b'.encode().split()[::-1] }}`,
		`{% for a, b in users | dictsort if a recursive %}{{ loop.cycle(1, 2) }}{% break %}{% else %}{{ nope }}{% endfor %}`,
		`{% extends 'lib' %}{% block a scoped %}{{ super() | wordwrap(2) | urlize | pprint }}{% endblock %}`,
		`{% macro m(a=1) %}{{ caller(*varargs, **kwargs) }}{% endmacro %}{% call(x) m(1, 2) %}{{ x | round(-1) }}{% endcall %}`,
		"{#- a #}\n  {%+ raw -%} {{ {% endraw %}\n@ set a | trim\n x @@ note\n@ endset\n{{ '\\x41\\u00e9' }}",
		`{{ users.values() | groupby('uid') | batch(2, 0) | slice(3) | list | tojson(1) | truncate(9) | indent('>') }}`,
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, unusual bool) {
		var options syntax.Options
		if unusual {
			options = syntax.Options{TrimBlocks: true, LstripBlocks: true, LineStatementPrefix: "@", LineCommentPrefix: "@@"}
		}
		env := &jinja.Env{AllowUndefined: unusual, Load: files{"lib": `{% block a %}b c{% endblock %}`}.loader(options)}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		tmpl, err := jinja.Parse("fuzz", text, options)
		if err == nil {
			_, err = env.Render(ctx, tmpl, users(2))
		}
		if located, ok := errors.AsType[*jinja.Error](err); err != nil && (!ok || located.Line < 1) {
			t.Errorf("an error without a place: %v", err)
		}
	})
}

const stateTemplate = `
{%- macro owner(name, mode='0644') %}
    - user: {{ name }}
    - mode: '{{ mode }}'
{%- endmacro %}
{%- set seen = [] %}
{%- for name, user in users.items() if user.get('present', true) %}
{%- do seen.append(name) %}
user_{{ name }}_{{ loop.index }}:
  file.managed:
    - name: {{ '/home/%s/.profile' % name }}
    {{- owner(name) }}
    - groups: {{ user.groups | select('ne', 'root') | join(',') }}
    {%- if user.uid is even and not name.startswith('x') %}
    - shell: {{ user.shell | default('/bin/sh') | lower }}
    {%- endif %}
{%- endfor %}
`

func users(count int) *value.Dict {
	byName := value.NewDict()
	for uid := range count {
		byName.Set(fmt.Sprint("user", uid), value.DictOf("uid", uid, "groups", value.ListOf("adm", "root", "dev")))
	}
	return value.DictOf("users", byName)
}

func BenchmarkParse(b *testing.B) {
	b.SetBytes(int64(len(stateTemplate)))
	for b.Loop() {
		if _, err := jinja.Parse("state", stateTemplate, syntax.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	tmpl, err := jinja.Parse("state", stateTemplate, syntax.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for _, count := range []int{2000, 20000} {
		vars := users(count)
		b.Run(fmt.Sprint(count, "states"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := new(jinja.Env).Render(b.Context(), tmpl, vars); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
