package py

import (
	"strings"

	"pinch/internal/value"
)

// Set is set(v).
func Set(v value.Value) (*value.Set, error) {
	s := new(value.Set)
	return s, Each(v, func(item value.Value) error { return addMember(s, item) })
}

func addMember(s *value.Set, item value.Value) error {
	if err := Hashable(item); err != nil {
		return err
	}
	return s.Add(item)
}

func isSetLike(v value.Value) bool {
	switch v := v.(type) {
	case *value.Set:
		return true
	case view:
		return v.part != "values"
	}
	return false
}

// subtractsAsSet reports whether a - b is a difference of sets. A view takes any other operand.
func subtractsAsSet(a, b value.Value) bool {
	_, leftView := a.(view)
	_, rightView := b.(view)
	return isSetLike(a) && (leftView || isSetLike(b)) || rightView && isSetLike(b)
}

func orderSets(op Op, a, b value.Value) (bool, error) {
	if op == Gt || op == Ge {
		a, b = b, a
	}
	outside, err := anyItem(a, func(item value.Value) (bool, error) { return Compare(NotIn, item, b) })
	small, _ := Len(a)
	large, _ := Len(b)
	return !outside && (op == Le || op == Ge || small < large), err
}

// combineSets returns the union, intersection, difference or symmetric_difference of iterables.
func combineSets(how string, first value.Value, others ...value.Value) (*value.Set, error) {
	result, err := Set(first)
	for i := 0; i < len(others) && err == nil; i++ {
		var other *value.Set
		if other, err = Set(others[i]); err == nil {
			err = combineInto(result, how, other)
		}
	}
	return result, err
}

func combineInto(s *value.Set, how string, other *value.Set) error {
	if how == "intersection" {
		for _, member := range s.Members() {
			if !other.Has(member) {
				s.Remove(member)
			}
		}
		return nil
	}
	for _, member := range other.Members() {
		if removed := how != "union" && s.Remove(member); removed || how == "difference" {
			continue
		}
		if err := s.Add(member); err != nil {
			return err
		}
	}
	return CheckItems(s.Len())
}

func setMethod(name string) method[*value.Set] {
	switch name {
	case "add", "remove", "discard":
		return setChangeMember
	case "union", "intersection", "difference", "symmetric_difference", "copy",
		"update", "intersection_update", "difference_update", "symmetric_difference_update":
		return setCombine
	case "issubset", "issuperset":
		return setIncludes
	case "isdisjoint":
		return func(s *value.Set, c call) (value.Value, error) { return isDisjoint(s, c) }
	case "clear":
		return mutator(func(s *value.Set) { *s = value.Set{} })
	case "pop":
		return setPop
	}
	return nil
}

func setChangeMember(s *value.Set, c call) (value.Value, error) {
	var item value.Value
	if err := c.unpack("element", &item); err != nil {
		return nil, err
	}
	if c.name == "add" {
		return nil, addMember(s, item)
	}
	if err := Hashable(item); err != nil {
		return nil, err
	}
	if !s.Remove(item) && c.name == "remove" {
		return nil, keyError(item)
	}
	return nil, nil
}

func setCombine(s *value.Set, c call) (value.Value, error) {
	var others []value.Value
	if err := c.unpack("*", &others); err != nil {
		return nil, err
	}
	how, inPlace := strings.CutSuffix(c.name, "_update")
	if how == "update" {
		how, inPlace = "union", true
	}
	result, err := combineSets(how, s, others...)
	if !inPlace || err != nil {
		return result, err
	}
	*s = *result
	return nil, nil
}

func setIncludes(s *value.Set, c call) (value.Value, error) {
	var items value.Value
	if err := c.unpack("other", &items); err != nil {
		return nil, err
	}
	other, err := Set(items)
	if err != nil {
		return nil, err
	}
	if c.name == "issuperset" {
		s, other = other, s
	}
	subset, err := orderSets(Le, s, other)
	return value.Bool(subset), err
}

func isDisjoint(s value.Value, c call) (value.Value, error) {
	var other value.Value
	if err := c.unpack("other", &other); err != nil {
		return nil, err
	}
	shared, err := anyItem(other, func(item value.Value) (bool, error) { return contains(s, item) })
	return value.Bool(!shared), err
}

func setPop(s *value.Set, c call) (value.Value, error) {
	if err := c.unpack(); err != nil {
		return nil, err
	} else if s.Len() == 0 {
		return nil, keyError(value.Str("pop from an empty set"))
	}
	member := s.Members()[0]
	s.Remove(member)
	return member, nil
}
