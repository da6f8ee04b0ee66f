package value

// Set is Python's set. Unlike Python's, it yields members in insertion order.
type Set struct{ members Dict }

// Add inserts v, and fails if it is unhashable.
func (s *Set) Add(v Value) error { return s.members.Put(v, None) }

// Has reports whether v is a member.
func (s *Set) Has(v Value) bool {
	_, ok := s.members.Lookup(v)
	return ok
}

// Remove deletes v and reports whether it was a member.
func (s *Set) Remove(v Value) bool { return s.members.Remove(v) != nil }

// Len returns the number of members.
func (s *Set) Len() int { return s.members.Len() }

// Members returns the members in a new slice.
func (s *Set) Members() []Value { return s.members.Keys() }
