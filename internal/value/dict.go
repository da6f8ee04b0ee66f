package value

import (
	"iter"
	"maps"
	"slices"
)

// Dict is Python's dict: it keeps insertion order and takes any hashable key.
// The zero Dict is empty, and a nil *Dict reads as empty.
//
// Get, Set, Has and Delete take the usual string keys; Lookup, Put and Remove take any key.
type Dict struct {
	entries []entry
	index   map[any]int // made only once a scan would be slower
	removed int         // entries whose key is nil
	ordered bool
}

type entry struct {
	key, value Value
	hash       any
}

const scanLimit = 8

// NewDict returns an empty dict.
func NewDict() *Dict { return &Dict{} }

// NewOrderedDict returns Python's OrderedDict, which is what a mapping in an SLS file becomes.
// It differs from a dict only in that the YAML dumper does not sort its keys.
func NewOrderedDict() *Dict { return &Dict{ordered: true} }

// Grow makes room for n more keys.
func (d *Dict) Grow(n int) { d.entries = slices.Grow(d.entries, n) }

// IsOrdered reports whether d, or the dict that it is a copy of, came from NewOrderedDict.
func (d *Dict) IsOrdered() bool { return d != nil && d.ordered }

// Len returns the number of keys.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.entries) - d.removed
}

func (d *Dict) find(hash any) int {
	if d == nil {
		return -1
	}
	if d.index != nil {
		if i, ok := d.index[hash]; ok {
			return i
		}
		return -1
	}
	for i := range d.entries {
		if d.entries[i].hash == hash {
			return i
		}
	}
	return -1
}

// Get returns the value under a string key, or nil.
func (d *Dict) Get(key string) Value {
	if i := d.find(Str(key)); i >= 0 {
		return d.entries[i].value
	}
	return nil
}

// Has reports whether a string key is present.
func (d *Dict) Has(key string) bool { return d.find(Str(key)) >= 0 }

// GetStr returns the text of the value under key, or "" if that is absent or None.
func (d *Dict) GetStr(key string) string {
	if v := d.Get(key); !IsNone(v) {
		return String(v)
	}
	return ""
}

// GetBool returns the truth of the value under key.
func (d *Dict) GetBool(key string) bool { return Truth(d.Get(key)) }

// GetDict returns the dict under key, or nil if there is none.
func (d *Dict) GetDict(key string) *Dict {
	inner, _ := d.Get(key).(*Dict)
	return inner
}

// Set stores Of(v) under a string key.
func (d *Dict) Set(key string, v any) {
	var k Value = Str(key)
	d.put(entry{k, Of(v), k})
}

// Delete removes a string key and returns its value, or nil.
func (d *Dict) Delete(key string) Value { return d.Remove(Str(key)) }

// Lookup returns the value under any key. An unhashable key is never present.
func (d *Dict) Lookup(key Value) (Value, bool) {
	hash, err := hashOf(key)
	if err != nil {
		return nil, false
	}
	if i := d.find(hash); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// Put stores v under any key, and fails if the key is unhashable.
func (d *Dict) Put(key, v Value) error {
	hash, err := hashOf(key)
	if err != nil {
		return err
	}
	d.put(entry{OrNone(key), OrNone(v), hash})
	return nil
}

// Store is Put for a key that is known to be hashable, such as one taken from another dict.
func (d *Dict) Store(key, v Value) {
	if err := d.Put(key, v); err != nil {
		panic(err)
	}
}

func (d *Dict) put(e entry) {
	if i := d.find(e.hash); i >= 0 {
		d.entries[i].value = e.value
		return
	}
	d.entries = append(d.entries, e)
	if d.index != nil {
		d.index[e.hash] = len(d.entries) - 1
	} else if len(d.entries) > scanLimit {
		d.compact()
	}
}

// Remove deletes any key and returns its value, or nil.
func (d *Dict) Remove(key Value) Value {
	hash, err := hashOf(key)
	if err != nil {
		return nil
	}
	i := d.find(hash)
	if i < 0 {
		return nil
	}
	old := d.entries[i].value
	d.entries[i] = entry{}
	delete(d.index, hash)
	if d.removed++; d.removed > len(d.entries)/2 {
		d.compact()
	}
	return old
}

// compact moves to a new slice, so that a running All keeps its place in the old one.
func (d *Dict) compact() {
	if d.removed > 0 {
		d.entries = slices.DeleteFunc(slices.Clone(d.entries), func(e entry) bool { return e.key == nil })
	}
	d.removed, d.index = 0, nil
	if len(d.entries) > scanLimit {
		d.index = make(map[any]int, len(d.entries))
		for i, e := range d.entries {
			d.index[e.hash] = i
		}
	}
}

// Clear removes every key.
func (d *Dict) Clear() { *d = Dict{ordered: d.ordered} }

// All yields keys and values in insertion order. The loop may set or remove the key it is at; keys that it adds
// are not visited.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if d == nil {
			return
		}
		for _, e := range d.entries {
			if e.key != nil && !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Fields is All with each key as text.
func (d *Dict) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for key, v := range d.All() {
			if !yield(String(key), v) {
				return
			}
		}
	}
}

// Keys returns the keys in insertion order.
func (d *Dict) Keys() []Value {
	keys := make([]Value, 0, d.Len())
	for key := range d.All() {
		keys = append(keys, key)
	}
	return keys
}

// Copy returns a shallow copy.
func (d *Dict) Copy() *Dict {
	if d == nil {
		return NewDict()
	}
	return &Dict{slices.Clone(d.entries), maps.Clone(d.index), d.removed, d.ordered}
}

// DeepCopy is the function DeepCopy for a dict.
func (d *Dict) DeepCopy() *Dict { return DeepCopy(d).(*Dict) }

// Update stores each of other's keys in d.
func (d *Dict) Update(other *Dict) {
	for key, v := range other.All() {
		d.Store(key, v)
	}
}
