package compile

import (
	"strings"

	"pinch/internal/value"
)

// Chunk is one call of a state function.
type Chunk struct {
	Low *value.Dict
	// Tag is the key of the chunk's result.
	Tag string

	node   *node // nil for a chunk outside any plan
	dryRun *node // set for the target of a prereq
}

// NewChunk returns a chunk that has no requisites.
func NewChunk(low *value.Dict) *Chunk { return &Chunk{Low: low, Tag: Tag(low)} }

// Tag returns the key under which the result of a low chunk is returned.
func Tag(low *value.Dict) string {
	return field(low, "state") + "_|-" + field(low, "__id__") + "_|-" + field(low, "name") + "_|-" + field(low, "fun")
}

// Function returns the full name of the state function of a low chunk.
func Function(low *value.Dict) string { return field(low, "state") + "." + field(low, "fun") }

func field(d *value.Dict, key string) string { return value.String(d.Get(key)) }

// Requisite ties a chunk to one that must come before it.
type Requisite struct {
	Kind   Kind
	Target *Chunk
}

// AwaitsDryRun reports whether the chunk is the target of a prereq, and its dry run is still to come.
func (c *Chunk) AwaitsDryRun() bool { return c.Low.GetBool("__prereq__") }

// EndDryRun records that the dry run has been made.
func (c *Chunk) EndDryRun() { c.Low.Set("__prereq__", false) }

// Requisites returns what the chunk's next call depends on. Its dry run does not wait for the state that asked for it.
func (c *Chunk) Requisites() []Requisite {
	n := c.node
	if c.dryRun != nil && c.AwaitsDryRun() {
		n = c.dryRun
	}
	if n == nil {
		return nil
	}
	requisites := make([]Requisite, 0, len(n.in))
	for _, e := range n.in {
		for _, kind := range e.kinds {
			if e.from.chunk != nil {
				requisites = append(requisites, Requisite{kind, e.from.chunk})
			}
			for _, member := range e.from.members {
				requisites = append(requisites, Requisite{kind, member.chunk})
			}
		}
	}
	return requisites
}

// Kind is a requisite that orders states. The values are Salt's ranks, which its ordering depends on.
type Kind uint8

// The kinds of requisite.
const (
	OnFail Kind = iota
	OnFailAny
	OnFailAll
	Require
	RequireAny
	OnChanges
	OnChangesAny
	Watch
	WatchAny
	Prereq

	KindCount
)

// String returns the requisite's keyword.
func (k Kind) String() string {
	return [...]string{
		"onfail", "onfail_any", "onfail_all", "require", "require_any",
		"onchanges", "onchanges_any", "watch", "watch_any", "prereq",
	}[k]
}

// IsRequisite reports whether keyword holds a list of the states that a state depends on.
func IsRequisite(keyword string) bool {
	for kind := range KindCount {
		if keyword == kind.String() {
			return true
		}
	}
	return keyword == "listen" || keyword == "prerequired"
}

// isMeta reports whether a key of high data is bookkeeping, such as __sls__, and not an ID or a state module.
func isMeta(key string) bool { return strings.HasPrefix(key, "__") }

// FirstEntry returns the first key of a dict and its value. Arguments and requisites are dicts of one key.
func FirstEntry(v value.Value) (key string, content value.Value, ok bool) {
	d, _ := v.(*value.Dict)
	for key, content := range d.Fields() {
		return key, content, true
	}
	return "", nil, false
}

func items(v value.Value) []value.Value {
	list, _ := value.Items(v)
	return list
}
