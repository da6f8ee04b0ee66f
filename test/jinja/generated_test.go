//go:build unix

package jinja_test

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
)

var (
	seed  = flag.Uint64("seed", 1, "seed of the generated cases")
	count = flag.Int("cases", 1200, "number of generated cases of each kind")
)

// grammar maps a symbol to its forms, with " ;; " between them. In a form, «symbol» stands for one of that symbol's.
// Once the text is deep enough, only the first form is used, so that has to end.
type grammar map[string]string

func (g grammar) expand(random *rand.Rand, symbol string, depth int) string {
	forms := strings.Split(g[symbol], " ;; ")
	form := forms[random.IntN(len(forms))]
	if depth <= 0 && strings.Contains(form, "«") {
		form = forms[0]
	}
	var b strings.Builder
	for {
		text, rest, found := strings.Cut(form, "«")
		if b.WriteString(text); !found {
			return b.String()
		}
		symbol, form, _ = strings.Cut(rest, "»")
		b.WriteString(g.expand(random, symbol, depth-1))
	}
}

// generate makes cases from a grammar in testdata, whose lines are "symbol = forms". The first symbol is "start".
func generate(file string, depth int, adjust func(*rand.Rand, *testCase)) []testCase {
	g := grammar{}
	for _, line := range readCases(file) {
		symbol, forms, _ := strings.Cut(line, " = ")
		if g[symbol] != "" {
			forms = g[symbol] + " ;; " + forms
		}
		g[symbol] = strings.NewReplacer("·", " ", "→", "\t", "↩", "\r", "∅", "").Replace(forms)
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	cases := make([]testCase, *count)
	for i := range cases {
		cases[i] = testCase{Text: g.expand(random, "start", depth), Lax: random.IntN(3) == 0}
		if adjust != nil {
			adjust(random, &cases[i])
		}
	}
	return cases
}

func TestGeneratedExpressions(t *testing.T) { compare(t, generate("expressions.grammar", 5, nil)) }

func TestGeneratedFormats(t *testing.T) { compare(t, generate("formats.grammar", 5, nil)) }

func TestGeneratedScopes(t *testing.T) { compare(t, generate("scopes.grammar", 4, nil)) }

func TestGeneratedWhitespace(t *testing.T) {
	compare(t, generate("whitespace.grammar", 7, func(random *rand.Rand, c *testCase) {
		toss := func() bool { return random.IntN(2) == 0 }
		c.Options = options{TrimBlocks: toss(), LstripBlocks: toss(), KeepTrailingNewline: toss()}
		if toss() {
			c.Options.LineStatementPrefix, c.Options.LineCommentPrefix = "@", "@@"
		}
		if random.IntN(4) == 0 {
			c.Options.NewlineSequence = "\r\n"
		}
		if o := &c.Options; random.IntN(4) == 0 {
			o.BlockStart, o.BlockEnd, o.VariableStart, o.VariableEnd, o.CommentStart, o.CommentEnd = "<%", "%>", "<%=", "%>", "<!--", "-->"
			c.Text = strings.NewReplacer("{%", "<%", "%}", "%>", "{{", "<%=", "}}", "%>", "{#", "<!--", "#}", "-->").Replace(c.Text)
		}
	}))
}
