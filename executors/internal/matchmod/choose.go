package matchmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

// targeting holds the arguments that say how the targets of a table are read.
type targeting struct {
	Type string `salt:"tgt_type,default=compound"`
	ID   string `salt:"minion_id,default=None"`
}

func (t targeting) check() error {
	switch t.Type {
	case "compound", "glob", "grain", "grain_pcre", "ipcidr", "list", "pcre", "pillar", "pillar_pcre":
		return nil
	}
	return module.Invalidf("the target type '%s' is not supported", t.Type)
}

func (t targeting) matches(env *module.Env, tgt value.Value) bool {
	return bool(matches(env, tgt, t.Type, t.ID, ""))
}

type filterByArgs struct {
	Table *value.Dict `salt:"lookup"`
	targeting
	Merge      value.Value `salt:"merge,default=None"`
	MergeLists bool        `salt:"merge_lists,default=False"`
	Default    value.Value `salt:"default,default=default"`
}

// filterBy returns the first entry of lookup whose key is a target that matches, with merge on top of it.
// If none matches, it returns the entry that default names.
func filterBy(_ context.Context, env *module.Env, a filterByArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	for tgt, entry := range a.Table.All() {
		if a.matches(env, tgt) {
			return nested.MergeChosen(entry, a.Merge, a.MergeLists)
		}
	}
	entry, _ := a.Table.Lookup(a.Default)
	return entry, nil
}

type searchByArgs struct {
	Table *value.Dict `salt:"lookup"`
	targeting
}

// searchBy takes a dict of lists of targets, and returns the key of each target that matches, or None.
func searchBy(_ context.Context, env *module.Env, a searchByArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	found := value.NewList()
	for key, targets := range a.Table.All() {
		for _, tgt := range value.Listify(targets) {
			if a.matches(env, tgt) {
				found.Append(key)
			}
		}
	}
	if len(found.Items) == 0 {
		return value.None, nil
	}
	return found, nil
}

type ifelseArgs struct {
	Args []value.Value `salt:"*args"`
	targeting
	Merge      value.Value `salt:"merge,default=None"`
	MergeLists bool        `salt:"merge_lists,default=False"`
}

// ifelse takes pairs of a condition and a value, and returns the value of the first that holds, or else its last
// argument. A condition is a target, True or False.
func ifelse(_ context.Context, env *module.Env, a ifelseArgs) (value.Value, error) {
	if len(a.Args)%2 == 0 {
		return nil, module.Invalidf("The ifelse function must have an odd number of arguments!")
	}
	if err := a.check(); err != nil {
		return nil, err
	}
	for i := 0; i+1 < len(a.Args); i += 2 {
		if holds, isBool := a.Args[i].(value.Bool); bool(holds) || (!isBool && a.matches(env, a.Args[i])) {
			return nested.MergeChosen(a.Args[i+1], a.Merge, a.MergeLists)
		}
	}
	return a.Args[len(a.Args)-1], nil
}
