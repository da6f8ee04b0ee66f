package compile

import (
	"fmt"
	"slices"

	"pinch/internal/glob"
	"pinch/internal/value"
)

// extend applies the extend declarations of high data, and removes them.
func extend(high *value.Dict) []string {
	extensions := items(high.Delete("__extend__"))
	if len(extensions) == 0 {
		return nil
	}
	e := newExtender(indexHigh(high))
	e.mayAddModules = true
	for _, extension := range extensions {
		bodies, _ := extension.(*value.Dict)
		e.apply(bodies)
	}
	return e.problems
}

type extender struct {
	index       *highIndex
	excludedSLS []string
	// mayAddModules lets an extension name an ID that lacks its state module.
	mayAddModules bool
	problems      []string
}

func newExtender(index *highIndex) *extender {
	excludedSLS, _ := exclusions(index.high)
	return &extender{index: index, excludedSLS: excludedSLS}
}

func (e *extender) apply(bodies *value.Dict) {
	for name, content := range bodies.Fields() {
		body, _ := content.(*value.Dict)
		id, found := e.target(name, body)
		if !found || slices.Contains(e.excludedSLS, body.GetStr("__sls__")) {
			continue
		}
		target := e.index.high.GetDict(id)
		for state, args := range body.Fields() {
			if isMeta(state) {
				continue
			}
			current, isList := target.Get(state).(*value.List)
			if _, wellFormed := args.(*value.List); isList && wellFormed {
				for _, arg := range items(args) {
					mergeArgument(current, arg)
				}
			} else if !isList {
				target.Set(state, args)
			}
			e.index.addArguments(declaration{id, state}, items(args))
		}
	}
}

// target returns the ID that an extension applies to. As in Salt, its first state module decides.
func (e *extender) target(name string, body *value.Dict) (string, bool) {
	state, ok := firstState(body)
	if !ok {
		return "", false
	}
	if e.mayAddModules && e.index.high.GetDict(name) != nil {
		return name, true
	}
	if ids := e.index.find(state, name); len(ids) == 1 {
		return ids[0], true
	}
	orBase := func(key string) string {
		if body.Has(key) {
			return field(body, key)
		}
		return "base"
	}
	e.problems = append(e.problems, fmt.Sprintf("Cannot extend ID '%[1]s' in '%[2]s:%[3]s'. It is not part of the high state.\n"+
		"This is likely due to a missing include statement or an incorrectly typed ID.\n"+
		"Ensure that a state with an ID of '%[1]s' is available\n"+
		"in environment '%[2]s' and to SLS '%[3]s'", name, orBase("__env__"), orBase("__sls__")))
	return "", false
}

// mergeArgument lets arg replace the function or the argument of its name. Requisites are added to instead.
func mergeArgument(args *value.List, arg value.Value) {
	_, isFunction := arg.(value.Str)
	keyword, content, isArgument := FirstEntry(arg)
	merged := false
	for i, old := range args.Items {
		_, wasFunction := old.(value.Str)
		oldKeyword, oldContent, wasArgument := FirstEntry(old)
		same := isArgument && wasArgument && keyword == oldKeyword
		references, hasReferences := oldContent.(*value.List)
		_, addsReferences := content.(*value.List)
		switch {
		case same && IsRequisite(keyword) && hasReferences && addsReferences:
			references.Append(items(content)...)
		case same, isFunction && wasFunction, keyword == "name" && oldKeyword == "names":
			args.Items[i] = arg
		default:
			continue
		}
		merged = merged || same || isFunction
	}
	if !merged {
		args.Append(arg)
	}
}

// exclude removes the IDs and SLS files that the exclude declarations of high data name, and the declarations.
func exclude(high *value.Dict) {
	patterns, ids := exclusions(high)
	high.Delete("__exclude__")
	for _, id := range ids {
		high.Delete(id)
	}
	for id, content := range high.Fields() {
		body, _ := content.(*value.Dict)
		sls := body.GetStr("__sls__")
		if sls != "" && slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(pattern, sls) }) {
			high.Delete(id)
		}
	}
}

func exclusions(high *value.Dict) (slsPatterns, ids []string) {
	for _, exclusion := range items(high.Get("__exclude__")) {
		if pattern, bare := exclusion.(value.Str); bare {
			slsPatterns = append(slsPatterns, string(pattern))
		}
		switch kind, content, _ := FirstEntry(exclusion); kind {
		case "sls":
			slsPatterns = append(slsPatterns, value.String(content))
		case "id":
			ids = append(ids, value.String(content))
		}
	}
	return slsPatterns, ids
}
