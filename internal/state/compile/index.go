package compile

import (
	"iter"
	"slices"

	"pinch/internal/value"
)

// declaration is one state module under one ID.
type declaration struct{ id, state string }

// declarationsOf yields each state module of an ID with its arguments.
func declarationsOf(body *value.Dict) iter.Seq2[string, []value.Value] {
	return func(yield func(string, []value.Value) bool) {
		for state, args := range body.Fields() {
			if !isMeta(state) && !yield(state, items(args)) {
				return
			}
		}
	}
}

func firstState(body *value.Dict) (string, bool) {
	for state := range declarationsOf(body) {
		return state, true
	}
	return "", false
}

// highIndex finds declarations in high data without a scan for each question.
type highIndex struct {
	high *value.Dict
	// byArgument may hold IDs whose argument has since been replaced.
	byArgument map[argumentKey][]string
	byName     map[string]declaration
	bySLS      map[string][]declaration
}

type argumentKey struct{ state, text string }

func indexHigh(high *value.Dict) *highIndex {
	index := &highIndex{
		high:       high,
		byArgument: map[argumentKey][]string{},
		byName:     map[string]declaration{},
		bySLS:      map[string][]declaration{},
	}
	for id, content := range high.Fields() {
		body, _ := content.(*value.Dict)
		sls := body.GetStr("__sls__")
		for state, args := range declarationsOf(body) {
			index.bySLS[sls] = append(index.bySLS[sls], declaration{id, state})
			index.addArguments(declaration{id, state}, args)
		}
	}
	return index
}

func (x *highIndex) addArguments(owner declaration, args []value.Value) {
	for _, arg := range args {
		keyword, content, _ := FirstEntry(arg)
		text, ok := content.(value.Str)
		if !ok {
			continue
		}
		key := argumentKey{owner.state, string(text)}
		x.byArgument[key] = append(x.byArgument[key], owner.id)
		if _, taken := x.byName[key.text]; keyword == "name" && !taken {
			x.byName[key.text] = owner
		}
	}
}

func (x *highIndex) arguments(d declaration) []value.Value {
	return items(x.high.GetDict(d.id).Get(d.state))
}

// find returns the IDs that "state: name" stands for: the ID itself or else, as in Salt, each ID of that
// state module with any argument of that value.
func (x *highIndex) find(state, name string) []string {
	if x.high.GetDict(name).Has(state) {
		return []string{name}
	}
	hasName := func(arg value.Value) bool {
		_, content, _ := FirstEntry(arg)
		return value.Equal(content, value.Str(name)) && arg.(*value.Dict).Len() == 1
	}
	var ids []string
	seen := map[string]bool{}
	for _, id := range x.byArgument[argumentKey{state, name}] {
		if !seen[id] && slices.ContainsFunc(x.arguments(declaration{id, state}), hasName) {
			ids = append(ids, id)
		}
		seen[id] = true
	}
	return ids
}
