package match

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/value"
)

// maxWords stops nodegroups that each name the next several times from growing without bound.
const maxWords = 100_000

func (m Minion) nodegroup(name string) (bool, error) {
	if !m.Nodegroups.Has(name) {
		return false, nil
	}
	return m.compound(value.NewList(value.Str("N@" + name)))
}

// expandGroups replaces each N@name with the group's words, in brackets.
func (m Minion) expandGroups(words []string) ([]string, error) {
	e := expansion{groups: m.Nodegroups}
	err := e.add(words, nil)
	return e.words, err
}

type expansion struct {
	groups *value.Dict
	words  []string
}

func (e *expansion) add(words, enclosing []string) error {
	for _, word := range words {
		if name, isGroup := strings.CutPrefix(word, "N@"); isGroup && name != "" {
			if err := e.addGroup(name, enclosing); err != nil {
				return err
			}
		} else {
			e.words = append(e.words, word)
		}
	}
	return nil
}

func (e *expansion) addGroup(name string, enclosing []string) error {
	words, ok := wordsOf(e.groups.Get(name))
	switch {
	case !e.groups.Has(name):
		return fmt.Errorf("unknown nodegroup '%s'", name)
	case !ok:
		return fmt.Errorf("the nodegroup '%s' must be text or a list", name)
	case slices.Contains(enclosing, name):
		return fmt.Errorf("the nodegroup '%s' includes itself", name)
	case len(e.words) > maxWords:
		return fmt.Errorf("the nodegroups expand to more than %d words", maxWords)
	}
	e.words = append(e.words, "(")
	err := e.add(asTerms(words), append(enclosing, name))
	e.words = append(e.words, ")")
	return err
}

// asTerms reads a group of bare names as a list target, or as a regex if it looks like one.
func asTerms(words []string) []string {
	if slices.ContainsFunc(words, func(word string) bool {
		return isOperator(word) || strings.Contains(word, "*") || (len(word) > 1 && word[0] >= 'A' && word[0] <= 'Z' && word[1] == '@')
	}) {
		return words
	}
	joined := strings.Join(words, ",")
	if strings.ContainsAny(joined, `([{\?}])`) {
		return []string{"E@" + joined}
	}
	return []string{"L@" + joined}
}
