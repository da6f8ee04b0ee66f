package nested

import "pinch/internal/value"

// maxDepth ends the walk of data that holds itself.
const maxDepth = 1000

// Update merges src into dst, dict by dict, and returns dst. With mergeLists a list gains the items that it
// lacks; otherwise it is replaced. As in Salt, dst then shares values with src.
func Update(dst, src *value.Dict, mergeLists bool) *value.Dict {
	update(dst, src, mergeLists, 0)
	return dst
}

func update(dst, src *value.Dict, mergeLists bool, depth int) {
	for key, incoming := range src.All() {
		present, _ := dst.Lookup(key)
		switch present := present.(type) {
		case *value.Dict:
			if more, ok := incoming.(*value.Dict); ok && more != present && depth < maxDepth {
				update(present, more, mergeLists, depth+1)
				continue
			}
		case *value.List:
			if more, ok := incoming.(*value.List); ok && mergeLists {
				incoming = Union(present, more)
			}
		}
		dst.Store(key, incoming)
	}
}

// Union returns a copy of present, with the items of more that it lacks.
func Union(present, more *value.List) *value.List {
	merged := value.DeepCopy(present).(*value.List)
	for _, item := range more.Items {
		if !value.Contains(present.Items, item) {
			merged.Append(item)
		}
	}
	return merged
}

// Merge returns a with b on top, and changes neither. The strategies are Salt's: "overwrite" and "aggregate"
// replace top-level keys, "list" pairs the values of shared keys, "none" never merges lists, and any other
// ("smart", "recurse") is Update on a copy.
func Merge(a, b *value.Dict, strategy string, mergeLists bool) *value.Dict {
	switch strategy {
	case "list":
		return pairShared(a, b)
	case "overwrite", "aggregate":
		merged := a.DeepCopy()
		merged.Update(b)
		return merged
	case "none":
		mergeLists = false
	}
	return Update(a.DeepCopy(), b, mergeLists)
}

func pairShared(a, b *value.Dict) *value.Dict {
	merged := a.Copy()
	for key, first := range a.All() {
		if second, ok := b.Lookup(key); ok {
			merged.Store(key, value.NewList(first, second))
		}
	}
	return merged
}
