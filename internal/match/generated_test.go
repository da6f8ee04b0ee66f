package match

import (
	"math/rand/v2"
	"testing"

	"pinch/internal/value"
)

// targets makes compound targets for web1, each with its truth under Python's precedence, by which Salt reads them.
type targets struct{ *rand.Rand }

func (g targets) either(depth int) (text string, truth bool) {
	text, truth = g.both(depth)
	for range g.IntN(3) {
		next, holds := g.both(depth)
		text, truth = text+" or "+next, truth || holds
	}
	return text, truth
}

func (g targets) both(depth int) (text string, truth bool) {
	text, truth = g.operand(depth)
	for range g.IntN(3) {
		next, holds := g.operand(depth)
		text, truth = text+" and "+next, truth && holds
	}
	return text, truth
}

func (g targets) operand(depth int) (text string, truth bool) {
	words := map[bool][]string{
		true:  {"w?b-*", "G@os:Deb*", "P@os:D.b", "L@db,wéb-1", "E@w.b", "S@10.0.0.0/8", "I@role:w*"},
		false: {"db*", "G@os:RedHat", "P@os:R.d", "L@db,wéb", "E@b-1", "S@10.1.0.0/16", "I@other:*"},
	}
	truth = g.IntN(2) == 0
	text = words[truth][g.IntN(len(words[truth]))]
	if depth > 0 && g.IntN(4) == 0 {
		text, truth = g.either(depth - 1)
		text = "( " + text + " )"
	}
	if g.IntN(3) == 0 {
		return "not " + text, !truth
	}
	return text, truth
}

func TestGeneratedCompoundTargets(t *testing.T) {
	g := targets{rand.New(rand.NewPCG(1, 2))}
	for range 500 {
		target, want := g.either(2)
		if got, err := web1().Matches(value.Str(target), "compound", ""); got != want || err != nil {
			t.Fatalf("%s: got %v, %v", target, got, err)
		}
	}
}
