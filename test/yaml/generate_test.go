//go:build unix

package yaml_test

import (
	"math"
	"math/rand/v2"
	"strings"

	"pinch/internal/value"
	"pinch/internal/yaml"
)

type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) join(most int, pieces ...string) string {
	var text strings.Builder
	for range 1 + g.IntN(most) {
		text.WriteString(pick(g, pieces...))
	}
	return text.String()
}

func (g generator) text() string {
	switch g.IntN(4) {
	case 0:
		return g.join(40, "lorem ", "ipsum", "a ", " ", "é", "it's ", "/usr/local/bin ")
	case 1:
		return g.join(30, "some words ", "line\n", "line\n", "\n", "word", pick(g, " ", "\t", "x", "x"))
	case 2:
		return pick(g, "", "yes", "null", "~", "0644", "1.5", "2024-01-02", "<<", "=", "---", "key", "name", "22:22")
	}
	return g.join(4, strings.Split("a|b| | |:|#|-|?|,|[|}|'|\"|\\|/|\n|\t|\r|*|&|!|%|@|é|😀|\x00|\x1b|\u0085|\u00a0|\u2028|\ufeff", "|")...)
}

func (g generator) scalar() value.Value {
	switch g.IntN(8) {
	case 0:
		return value.Of(pick[any](g, nil, true, false, 0, -7, uint64(math.MaxUint64), 1.5, 1e17, 1e-7, math.Inf(-1)))
	case 1:
		return pick[value.Value](g, value.Int(g.IntN(100)), value.Int(g.Int64()), value.Bytes(g.text()))
	}
	return value.Str(g.text())
}

func (g generator) value(depth int) value.Value {
	switch kind := g.IntN(4); {
	case depth == 0 || kind < 2:
		return g.scalar()
	case kind == 2:
		list := value.NewList()
		for range g.IntN(5) {
			list.Append(g.value(depth - 1))
		}
		return list
	}
	dict := value.NewDict()
	for range g.IntN(5) {
		dict.Store(g.scalar(), g.value(depth-1))
	}
	return dict
}

func (g generator) options() yaml.DumpOptions {
	return yaml.DumpOptions{
		Layout: pick(g, yaml.Mixed, yaml.Block, yaml.Flow),
		Indent: pick(g, 0, 0, 3, 4, 10), Width: pick(g, 0, 0, -1, 4, 20, 200),
		KeepOrder: g.IntN(4) == 0, EscapeUnicode: g.IntN(3) == 0,
		ExplicitStart: g.IntN(6) == 0, ExplicitEnd: g.IntN(6) == 0,
		ScalarStyle: pick[byte](g, 0, 0, 0, 0, 0, 0, '\'', '"', '|', '>'),
	}
}
