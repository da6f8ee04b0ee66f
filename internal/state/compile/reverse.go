package compile

import (
	"fmt"
	"slices"
	"strings"

	"pinch/internal/value"
)

// ReverseRequisites writes each requisite such as require_in onto its target, and copies the arguments
// that use and use_in ask for.
func ReverseRequisites(high *value.Dict, opts Options) []string {
	high.Delete("__extend__")
	r := reverser{high: high, extensions: value.NewDict()}
	for id, content := range high.Fields() {
		body, _ := content.(*value.Dict)
		for state, args := range declarationsOf(body) {
			for _, arg := range args {
				keyword, references, _ := FirstEntry(arg)
				if isReversed(keyword) && !slices.Contains(opts.DisabledRequisites, keyword) {
					r.reverse(declaration{id, state}, keyword, references)
				}
			}
		}
	}
	if r.index == nil {
		return nil
	}
	e := newExtender(r.index)
	e.apply(r.extensions)
	return append(r.problems, e.problems...)
}

func isReversed(keyword string) bool {
	switch keyword {
	case "require_in", "watch_in", "onfail_in", "onchanges_in", "prereq_in", "use", "use_in":
		return true
	}
	return false
}

// reverser gathers the changes as extensions, so that none of them sees another.
type reverser struct {
	high       *value.Dict
	index      *highIndex // nil until it is needed
	extensions *value.Dict
	problems   []string
}

func (r *reverser) reverse(source declaration, keyword string, references value.Value) {
	if r.index == nil {
		r.index = indexHigh(r.high)
	}
	forward := strings.TrimSuffix(keyword, "_in")
	for _, target := range r.targets(source, forward, references) {
		if forward != "use" {
			r.addRequisite(target, forward, source)
			continue
		}
		for _, id := range r.index.find(target.state, target.id) {
			if other := (declaration{id, target.state}); keyword == "use" {
				r.lendArguments(other, source)
			} else {
				r.lendArguments(source, other)
			}
		}
	}
}

// targets reads a list of references, or a dict of them. The id of a target may still be a name.
func (r *reverser) targets(source declaration, forward string, references value.Value) []declaration {
	list := items(references)
	if byState, ok := references.(*value.Dict); ok {
		for state, name := range byState.All() {
			list = append(list, value.DictOf(state, name))
		}
	}
	var targets []declaration
	for _, reference := range list {
		state, content, qualified := FirstEntry(reference)
		name := value.String(content)
		short, _, dotted := strings.Cut(state, ".")
		switch {
		case !qualified:
			if target, found := r.bareTarget(value.String(reference)); found {
				targets = append(targets, target)
			}
		case state == "sls":
			targets = append(targets, r.index.bySLS[name]...)
		case dotted:
			r.problems = append(r.problems, fmt.Sprintf("Invalid requisite in %s: %s for %s, in SLS '%s'. "+
				"Requisites must not contain dots, did you mean '%s'?",
				forward, state, name, field(r.high.GetDict(source.id), "__sls__"), short))
			fallthrough
		default:
			targets = append(targets, declaration{name, state})
		}
	}
	return targets
}

func (r *reverser) bareTarget(name string) (declaration, bool) {
	if state, ok := firstState(r.high.GetDict(name)); ok {
		return declaration{name, state}, true
	}
	target, ok := r.index.byName[name]
	return target, ok
}

func (r *reverser) extensionOf(target declaration) (body *value.Dict, args *value.List) {
	if !r.extensions.Has(target.id) {
		r.extensions.Set(target.id, value.NewDict())
	}
	body = r.extensions.GetDict(target.id)
	if !body.Has(target.state) {
		body.Set(target.state, value.NewList())
	}
	args, ok := body.Get(target.state).(*value.List)
	if !ok {
		return body, value.NewList() // the reference names __sls__ or __env__ as its module
	}
	return body, args
}

func (r *reverser) addRequisite(target declaration, keyword string, source declaration) {
	body, args := r.extensionOf(target)
	for _, key := range []string{"__env__", "__sls__"} {
		if origin := r.high.GetDict(source.id).Get(key); origin != nil {
			body.Set(key, origin)
		}
	}
	mergeArgument(args, value.DictOf(keyword, value.NewList(value.DictOf(source.state, source.id))))
}

// lendArguments gives borrower each argument of lender that it lacks, but for names and the plain requisites.
func (r *reverser) lendArguments(lender, borrower declaration) {
	kept := []string{"name", "names", "require", "watch", "prereq", "onfail", "onfail_stop", "onchanges"}
	for _, arg := range r.index.arguments(borrower) {
		if keyword, _, ok := FirstEntry(arg); ok && arg.(*value.Dict).Len() == 1 {
			kept = append(kept, keyword)
		}
	}
	_, args := r.extensionOf(borrower)
	for _, arg := range r.index.arguments(lender) {
		keyword, _, ok := FirstEntry(arg)
		if ok && arg.(*value.Dict).Len() == 1 && !isReversed(keyword) && !slices.Contains(kept, keyword) {
			args.Append(value.DeepCopy(arg))
		}
	}
}
