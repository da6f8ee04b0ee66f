package match

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"pinch/internal/value"
)

// maxNesting is where Python gives up on brackets too.
const maxNesting = 200

func (m Minion) compound(tgt value.Value) (bool, error) {
	words, ok := wordsOf(tgt)
	if !ok {
		return false, fmt.Errorf("a compound target must be text or a list, not %s", value.TypeName(tgt))
	}
	words, err := m.expandGroups(words)
	if err != nil {
		return false, err
	}
	return m.evaluate(words)
}

func wordsOf(v value.Value) ([]string, bool) {
	if text, ok := value.AsText(v); ok {
		return strings.Fields(text), true
	}
	_, ok := value.Items(v)
	return value.Strings(v), ok
}

func (m Minion) evaluate(words []string) (bool, error) {
	p := parser{minion: m, words: words}
	matched := p.alternatives()
	if len(p.words) > 0 {
		p.fail(fmt.Errorf("'%s' is out of place", p.words[0]))
	}
	if p.err != nil {
		return false, fmt.Errorf("Invalid compound target: %s: %w", strings.Join(words, " "), p.err)
	}
	return matched, nil
}

// parser evaluates as it reads. It takes no short cuts, so that a fault anywhere spoils the whole target.
type parser struct {
	minion Minion
	words  []string
	depth  int
	err    error
}

func (p *parser) fail(err error) bool {
	if p.err == nil {
		p.err = err
	}
	p.words = nil
	return false
}

func (p *parser) at(word string) bool { return len(p.words) > 0 && p.words[0] == word }

func (p *parser) take(word string) bool {
	found := p.at(word)
	if found {
		p.words = p.words[1:]
	}
	return found
}

func (p *parser) alternatives() bool {
	matched := p.conditions()
	for p.take("or") {
		matched = p.conditions() || matched
	}
	return matched
}

// conditions reads "a not b" as "a and not b".
func (p *parser) conditions() bool {
	matched := p.operand()
	for p.take("and") || p.at("not") {
		matched = p.operand() && matched
	}
	return matched
}

func (p *parser) operand() bool {
	negated := p.take("not")
	if len(p.words) == 0 {
		return p.fail(errors.New("it ends where a target should be"))
	}
	if p.take("(") {
		return p.bracketed() != negated
	}
	word := p.words[0]
	if isOperator(word) {
		return p.fail(fmt.Errorf("'%s' is out of place", word))
	}
	p.words = p.words[1:]
	matched, err := p.minion.term(word)
	if err != nil {
		return p.fail(err)
	}
	return matched != negated
}

func (p *parser) bracketed() bool {
	if p.depth++; p.depth > maxNesting {
		return p.fail(fmt.Errorf("brackets are nested more than %d deep", maxNesting))
	}
	matched := p.alternatives()
	p.depth--
	if !p.take(")") {
		return p.fail(errors.New("a ')' is missing; brackets need spaces around them"))
	}
	return matched
}

func isOperator(word string) bool {
	return word == "and" || word == "or" || word == "not" || word == "(" || word == ")"
}

func (m Minion) term(word string) (bool, error) {
	letter, delimiter, pattern := splitTerm(word)
	var tgtType string
	switch letter {
	case "":
		tgtType = "glob"
	case "E":
		tgtType = "pcre"
	case "L":
		tgtType = "list"
	case "S":
		tgtType = "ipcidr"
	case "G":
		tgtType = "grain"
	case "P":
		tgtType = "grain_pcre"
	case "I":
		tgtType = "pillar"
	case "J":
		tgtType = "pillar_pcre"
	case "M": // the minion that manages a resource
		return pattern == m.ID, nil
	case "T": // a resource, of which Pinch manages none
		return false, nil
	default:
		return false, fmt.Errorf("%s@ targets are not supported", letter)
	}
	return m.matchesText(pattern, tgtType, delimiter)
}

// splitTerm takes apart "G@os:Debian" or, with its own delimiter, "G;@os;Debian". A plain glob has no letter.
func splitTerm(word string) (letter, delimiter, pattern string) {
	if len(word) < 3 || !strings.Contains("GPIJLNSERTM", word[:1]) {
		return "", "", word
	}
	letter = word[:1]
	if _, size := utf8.DecodeRuneInString(word[1:]); strings.Contains("GPIJ", letter) {
		if pattern, ok := strings.CutPrefix(word[1+size:], "@"); ok && pattern != "" {
			return letter, word[1 : 1+size], pattern
		}
	}
	if word[1] == '@' {
		return letter, "", word[2:]
	}
	return "", "", word
}
