package syntax

// resolver gives each name its slot by Jinja's rules: an assignment never reaches out of its scope, and "if" has
// no scope of its own.
type resolver struct {
	tree  *Template
	depth int
}

func resolve(tree *Template) {
	r := &resolver{tree: tree}
	tree.Blocks = map[string]*Block{}
	root := &table{Scope: &tree.Scope, isRoot: true}
	r.stmts(root, tree.Stmts)
	root.finish()
}

func (r *resolver) stmts(t *table, stmts []Stmt) {
	for _, stmt := range stmts {
		r.stmt(t, stmt)
	}
}

func (r *resolver) stmt(t *table, stmt Stmt) {
	switch s := stmt.(type) {
	case *Print:
		r.exprs(t, s.X)
	case *Do:
		r.exprs(t, s.X)
	case *If:
		t.branches++
		for _, branch := range s.Branches {
			r.exprs(t, branch.Test)
			r.stmts(t, branch.Stmts)
		}
		r.stmts(t, s.Else)
		t.branches--
	case *For:
		r.loop(t, s)
	case *Break:
		if !t.inLoop {
			fail(s.Line(), "'break' outside loop")
		}
	case *Continue:
		if !t.inLoop {
			fail(s.Line(), "'continue' not properly in loop")
		}
	case *Set:
		r.exprs(t, s.X)
		r.target(t, s.Target, t.store)
	case *Include:
		r.exprs(t, s.Template)
	case *Import:
		r.exprs(t, s.Template)
		if s.Target != nil {
			t.store(s.Target)
		}
		for _, name := range s.Names {
			t.store(name.Target)
		}
	case *Extends:
		if !t.isRoot {
			fail(s.Line(), "cannot use extend from a non top-level scope")
		}
		r.exprs(t, s.Template)
	case *Labelled:
		r.exprs(t, s.Label)
		r.stmts(t, s.Stmts)
	default:
		r.scopedStmt(t, stmt)
	}
}

func (r *resolver) scopedStmt(t *table, stmt Stmt) {
	switch s := stmt.(type) {
	case *SetBlock:
		r.target(t, s.Target, t.store)
		r.filteredBody(t, &s.Body, s.Filter)
	case *FilterBlock:
		r.filteredBody(t, &s.Body, s.Filter)
	case *With:
		r.exprs(t, s.Values...)
		t.nest(&s.Body.Scope, func(inner *table) {
			for _, target := range s.Targets {
				r.target(inner, target, inner.param)
			}
			r.stmts(inner, s.Body.Stmts)
		})
	case *Autoescape:
		r.exprs(t, s.On)
		r.filteredBody(t, &s.Body, nil)
	case *Macro:
		t.store(s.Name)
		r.macro(t, s)
	case *CallBlock:
		r.exprs(t, s.Call)
		r.macro(t, s.Caller)
	case *Block:
		if r.tree.Blocks[s.Name] != nil {
			fail(s.Line(), "block %s defined twice", quote(s.Name))
		}
		r.tree.Blocks[s.Name] = s
		own := &table{Scope: &s.Body.Scope}
		r.stmts(own, s.Body.Stmts)
		own.finish()
	}
}

func (r *resolver) filteredBody(t *table, body *Body, filter *Filter) {
	t.nest(&body.Scope, func(inner *table) {
		r.stmts(inner, body.Stmts)
		if filter != nil {
			r.exprs(inner, filter)
		}
	})
}

func (r *resolver) loop(t *table, s *For) {
	r.exprs(t, s.Iter)
	if s.Test != nil {
		t.nest(&s.TestScope, func(inner *table) {
			r.target(inner, s.TestTarget, inner.param)
			r.exprs(inner, s.Test)
		})
	}
	t.nest(&s.Body.Scope, func(inner *table) {
		inner.inLoop, inner.inFor = true, true
		inner.param(s.Loop)
		r.target(inner, s.Target, inner.param)
		r.stmts(inner, s.Body.Stmts)
	})
	t.nest(&s.Else.Scope, func(inner *table) {
		inner.inLoop, inner.inFor = inner.inLoop && !s.Recursive, true
		r.stmts(inner, s.Else.Stmts)
	})
}

func (r *resolver) macro(t *table, m *Macro) {
	t.nest(&m.Body.Scope, func(inner *table) {
		inner.inLoop = false
		for _, param := range m.Params {
			inner.param(param)
		}
		inner.param(m.Caller)
		inner.param(m.Varargs)
		inner.param(m.Kwargs)
		r.exprs(inner, m.Defaults...)
		r.stmts(inner, m.Body.Stmts)
	})
}

func (r *resolver) target(t *table, target Expr, declare func(*Name)) {
	switch x := target.(type) {
	case *Name:
		if t.inFor && x.Name == "loop" {
			fail(x.Line(), "Can't assign to special loop variable in for-loop target")
		}
		declare(x)
	case *NamespaceRef:
		t.load(x.X)
	case *Tuple:
		for _, item := range x.Items {
			r.target(t, item, declare)
		}
	}
}

func (r *resolver) exprs(t *table, exprs ...Expr) {
	for _, x := range exprs {
		if x != nil {
			r.depth++
			checkNesting(r.depth, x.Line())
			r.expr(t, x)
			r.depth--
		}
	}
}

func (r *resolver) expr(t *table, expr Expr) {
	switch x := expr.(type) {
	case *Name:
		t.load(x)
	case *Tuple:
		r.exprs(t, x.Items...)
	case *List:
		r.exprs(t, x.Items...)
	case *Concat:
		r.exprs(t, x.Items...)
	case *Dict:
		r.exprs(t, x.Keys...)
		r.exprs(t, x.Values...)
	case *Cond:
		t.branches++
		r.exprs(t, x.Test, x.Then, x.Else)
		t.branches--
	case *Logic:
		r.exprs(t, x.X, x.Y)
	case *Not:
		r.exprs(t, x.X)
	case *Sign:
		r.exprs(t, x.X)
	case *Binary:
		r.exprs(t, x.X, x.Y)
	case *Compare:
		r.exprs(t, x.X)
		r.exprs(t, x.Operands...)
	case *Attr:
		r.exprs(t, x.X)
	case *Item:
		r.exprs(t, x.X, x.Key)
	case *Slice:
		r.exprs(t, x.Start, x.Stop, x.Step)
	case *Call:
		r.exprs(t, x.Func)
		r.args(t, x.Args)
	case *Filter:
		if t.branches == 0 {
			r.tree.Needs = append(r.tree.Needs, x)
		}
		r.exprs(t, x.X)
		r.args(t, x.Args)
	}
}

func (r *resolver) args(t *table, args Args) {
	r.exprs(t, args.Pos...)
	for _, keyword := range args.Keywords {
		r.exprs(t, keyword.X)
	}
	r.exprs(t, args.Star, args.StarStar)
}
