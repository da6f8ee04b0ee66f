package syntax

// Scope lists the variables of a template, block, macro, loop body or the like. Each has a slot while it runs.
type Scope struct{ Vars []Var }

// Var is a variable of a scope.
type Var struct {
	Name  string
	Start Start
	Outer Ref // for FromOuter
	// Assigned says that the scope sets it, so that templates included with context get it.
	Assigned bool
}

// Start says what a variable holds when its scope is entered.
type Start uint8

const (
	// Unset is a parameter, or a variable that is assigned before it is read.
	Unset Start = iota
	// FromContext is a variable that starts as what the template was given.
	FromContext
	// FromOuter is a variable that starts as a copy of one in a scope around it.
	FromOuter
)

// Ref locates a variable: a slot of the scope that lies Up levels outside the current one.
type Ref struct{ Up, Slot int }

// table is a Scope while it is being resolved.
type table struct {
	*Scope
	outer *table
	slots map[string]int
	// The names and inner scopes wait until all of this scope's variables are known: an assignment at its end
	// decides what a name at its start refers to.
	names []*Name
	inner []func()

	branches int  // the number of conditions around the current node
	inLoop   bool // whether "break" is allowed
	inFor    bool // whether "loop" is reserved
	isRoot   bool
}

func (t *table) find(name string) (Ref, bool) {
	for up := 0; t != nil; t, up = t.outer, up+1 {
		if slot, ok := t.slots[name]; ok {
			return Ref{up, slot}, true
		}
	}
	return Ref{}, false
}

func (t *table) define(v Var) {
	if t.slots == nil {
		t.slots = map[string]int{}
	}
	t.slots[v.Name] = len(t.Vars)
	t.Vars = append(t.Vars, v)
}

func (t *table) load(n *Name) {
	if _, ok := t.find(n.Name); !ok {
		t.define(Var{Name: n.Name, Start: FromContext})
	}
	t.names = append(t.names, n)
}

func (t *table) store(n *Name) {
	switch ref, ok := t.find(n.Name); {
	case ok && ref.Up == 0:
		t.Vars[ref.Slot].Assigned = true
	case ok:
		t.define(Var{Name: n.Name, Start: FromOuter, Outer: ref, Assigned: true})
	case t.branches > 0:
		t.define(Var{Name: n.Name, Start: FromContext, Assigned: true})
	default:
		t.define(Var{Name: n.Name, Assigned: true})
	}
	t.names = append(t.names, n)
}

func (t *table) param(n *Name) {
	if n == nil {
		return
	}
	if _, ok := t.slots[n.Name]; !ok {
		t.define(Var{Name: n.Name, Assigned: true})
	}
	t.names = append(t.names, n)
}

// nest arranges for fill to declare the contents of a scope inside t.
func (t *table) nest(scope *Scope, fill func(inner *table)) {
	t.inner = append(t.inner, func() {
		inner := &table{Scope: scope, outer: t, inLoop: t.inLoop, inFor: t.inFor}
		fill(inner)
		inner.finish()
	})
}

func (t *table) finish() {
	for _, n := range t.names {
		n.Ref, _ = t.find(n.Name)
	}
	for _, resolveInner := range t.inner {
		resolveInner()
	}
}
