package nested

import (
	"errors"

	"pinch/internal/glob"
	"pinch/internal/value"
)

// Filter chooses among the entries of a lookup table, as grains.filter_by and pillar.filter_by do.
type Filter struct {
	Table   *value.Dict
	Default value.Value // the key to use when none matches
	Base    value.Value // the key of values that lie under the chosen ones
	Merge   value.Value // values that go on top
}

// Choose returns the first entry whose key, as a glob, matches the fact or an item of it. A nil fact matches
// nothing. As in Salt, merging without a base changes the entry in the table.
func (f Filter) Choose(fact value.Value) (value.Value, error) {
	chosen := f.match(fact)
	if value.IsNone(chosen) {
		chosen, _ = f.Table.Lookup(f.Default)
	}
	if base, ok := f.Table.Lookup(f.Base); ok && value.Truth(f.Base) {
		if value.IsNone(chosen) {
			chosen = base
		} else if under, ok := base.(*value.Dict); ok {
			over, ok := chosen.(*value.Dict)
			if !ok {
				return nil, errors.New("filter_by default and look-up values must both be dictionaries.")
			}
			chosen = Update(under.DeepCopy(), over, false)
		}
	}
	return MergeChosen(chosen, f.Merge, false)
}

func (f Filter) match(fact value.Value) value.Value {
	facts := []value.Value{fact}
	if list, ok := fact.(*value.List); ok {
		facts = list.Items
	} else if fact == nil {
		return nil
	}
	for _, fact := range facts {
		if entry := f.entryFor(value.String(fact)); !value.IsNone(entry) {
			return entry
		}
	}
	return nil
}

func (f Filter) entryFor(fact string) value.Value {
	for pattern, entry := range f.Table.Fields() {
		if glob.MatchCase(pattern, fact) {
			return entry
		}
	}
	return nil
}

// MergeChosen applies the merge argument of a filter_by function to the entry that it chose.
func MergeChosen(chosen, merge value.Value, mergeLists bool) (value.Value, error) {
	if !value.Truth(merge) {
		return value.OrNone(chosen), nil
	}
	over, ok := merge.(*value.Dict)
	if !ok {
		return nil, errors.New("filter_by merge argument must be a dictionary.")
	}
	if value.IsNone(chosen) {
		return merge, nil
	}
	under, ok := chosen.(*value.Dict)
	if !ok {
		return nil, errors.New("filter_by cannot merge into a look-up value that is not a dictionary.")
	}
	return Update(under, over.DeepCopy(), mergeLists), nil
}
