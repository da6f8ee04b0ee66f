package check

import (
	"context"
	"errors"
	"path"
	"reflect"
	"slices"
	"strings"

	"pinch/internal/jinja"
	"pinch/internal/jinja/syntax"
	"pinch/internal/module"
	"pinch/internal/py"
	"pinch/internal/render"
	"pinch/internal/render/filter"
	"pinch/internal/value"
)

// role is why a file is taken for a Jinja template.
type role int

const (
	imported role = iota // it is an SLS, or one leads to it
	source               // a state renders it
	guessed              // by its name
)

type parsed struct {
	file *file
	tree *syntax.Template
}

func (c *checker) template(ctx context.Context, key fileKey, as role) {
	if f := c.open(ctx, key); f != nil {
		if tree := c.parse(f, as); tree != nil {
			c.parsed[key] = parsed{f, tree}
			c.scan(ctx, f, tree, as)
		}
	}
}

func (c *checker) parse(f *file, as role) *syntax.Template {
	tree, err := syntax.Parse(f.text, render.JinjaOptions(c.env, as == imported))
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		status := Unsupported
		if as == guessed {
			status = Unseen
		}
		c.add(f.at(bad.Line), status, "file", f.name, "Jinja syntax error: "+bad.Message)
	}
	return tree
}

// walk calls visit for each statement and expression under root, and goes into those for which it returns true.
func walk(root any, visit func(node any) bool) { walkValue(reflect.ValueOf(root), visit) }

func walkValue(v reflect.Value, visit func(node any) bool) {
	switch v.Kind() {
	case reflect.Interface:
		walkValue(v.Elem(), visit)
	case reflect.Pointer:
		if node, ok := v.Interface().(syntax.Expr); ok && !v.IsNil() && visit(node) {
			walkValue(v.Elem(), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walkValue(v.Index(i), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Name != "Value" && field.Type != reflect.TypeFor[syntax.Scope]() {
				walkValue(v.Field(i), visit)
			}
		}
	default:
	}
}

// scanner reports the calls, filters, tests and imports of one template.
type scanner struct {
	*checker
	file   *file
	role   role
	probed []string // the functions that the template looks for before it calls them
	// shadowed says that the name salt has been given to something else, as in a formula for Salt itself.
	shadowed bool
}

func (c *checker) scan(ctx context.Context, f *file, tree *syntax.Template, as role) {
	s := &scanner{checker: c, file: f, role: as}
	walk(tree.Stmts, func(node any) bool { return s.visit(ctx, node) })
}

func (s *scanner) visit(ctx context.Context, node any) (descend bool) {
	switch n := node.(type) {
	case *syntax.Call:
		if name, ok := functionName(n.Func); ok {
			s.call(n, name)
			s.rendersFile(ctx, n, name)
			walk(n.Args, func(node any) bool { return s.visit(ctx, node) })
			return false
		}
	case *syntax.Item, *syntax.Attr:
		if name, ok := functionName(n.(syntax.Expr)); ok && strings.Contains(name, ".") {
			s.function(n.(syntax.Expr).Line(), name, nil)
		}
	case *syntax.Compare:
		if name, ok := constantText(n.X); ok && isSalt(n.Operands[0]) && (n.Ops[0] == py.In || n.Ops[0] == py.NotIn) {
			s.probed = append(s.probed, name)
			s.function(n.Line(), name, nil)
		}
	case *syntax.Filter:
		s.filter(n)
	case *syntax.Set:
		walk(n.X, func(node any) bool { return s.visit(ctx, node) })
		s.assigned(n.Target)
		return false
	case *syntax.Import:
		s.follow(ctx, n.Template, false)
		for _, name := range n.Names {
			s.assigned(name.Target)
		}
	case *syntax.Include:
		s.printedBy(ctx, s.follow(ctx, n.Template, n.IgnoreMissing))
	case *syntax.Extends:
		s.printedBy(ctx, s.follow(ctx, n.Template, false))
	case *syntax.Macro:
		s.possibleStates(ctx, n.Body.Stmts)
	case *syntax.SetBlock:
		s.possibleStates(ctx, n.Body.Stmts)
	}
	return true
}

func (s *scanner) possibleStates(ctx context.Context, body []syntax.Stmt) {
	if s.role == imported && !s.rendered[s.file.fileKey] {
		s.declarations(ctx, s.file, outline(flatten(body), false), true)
	}
}

// printedBy reports the states of templates whose output becomes part of an SLS.
func (s *scanner) printedBy(ctx context.Context, templates []fileKey) {
	for _, key := range templates {
		if p, ok := s.parsed[key]; ok && s.role == imported {
			delete(s.parsed, key)
			s.declarations(ctx, p.file, outline(flatten(p.tree.Stmts), false), true)
		}
	}
}

// rendersFile reads the file that a call of slsutil.renderer names.
func (s *scanner) rendersFile(ctx context.Context, n *syntax.Call, function string) {
	if function != "slsutil.renderer" || len(n.Args.Pos) == 0 || s.rendered[s.file.fileKey] {
		return
	}
	name := strings.TrimPrefix(sketch(n.Args.Pos[0]), "salt://")
	found := s.matching(s.file, name)
	if len(found) == 0 {
		s.notFound(s.file.at(n.Line()), withoutCredentials(name))
	}
	for _, key := range found {
		if path.Ext(key.name) != ".sls" {
			s.template(ctx, key, guessed)
		}
	}
}

func (s *scanner) assigned(target syntax.Expr) {
	if isSalt(target) {
		s.shadowed = true
		s.add(s.file.at(target.Line()), Unseen, "function", "under another name", "the template redefines the variable salt")
	}
}

func isSalt(x syntax.Expr) bool {
	name, ok := x.(*syntax.Name)
	return ok && name.Name == "salt"
}

func constantText(x syntax.Expr) (string, bool) {
	if constant, ok := x.(*syntax.Const); ok {
		text, ok := constant.Value.(value.Str)
		return string(text), ok
	}
	return "", false
}

// functionName reads salt['a.b'] and salt.a.b. Of salt.a it returns "a".
func functionName(x syntax.Expr) (name string, ok bool) {
	var owner syntax.Expr
	switch x := x.(type) {
	case *syntax.Attr:
		owner, name = x.X, x.Name
	case *syntax.Item:
		owner, name = x.X, sketch(x.Key)
	default:
		return "", false
	}
	if isSalt(owner) {
		return name, true
	}
	moduleName, ok := functionName(owner)
	return moduleName + "." + name, ok && !strings.Contains(moduleName, ".")
}

func (s *scanner) call(n *syntax.Call, name string) {
	if name == "get" && len(n.Args.Pos) > 0 {
		name = sketch(n.Args.Pos[0])
		s.probed = append(s.probed, name)
		s.function(n.Line(), name, nil)
		return
	}
	var args []argument
	for _, keyword := range n.Args.Keywords {
		arg := argument{name: keyword.Name, at: s.file.at(keyword.X.Line())}
		if constant, ok := keyword.X.(*syntax.Const); ok {
			arg.value = constant.Value
		}
		args = append(args, arg)
	}
	s.function(n.Line(), name, args)
}

func (s *scanner) function(line int, name string, args []argument) {
	if s.shadowed {
		return
	}
	if isComputed(name) {
		if !s.rendered[s.file.fileKey] {
			s.use(s.file.at(line), module.Modules, name, nil)
		}
		return
	}
	status, _ := s.judge(module.Modules, name)
	if strings.Contains(name, ".") && (status != Unknown || !slices.Contains(s.probed, name)) {
		s.use(s.file.at(line), module.Modules, name, args)
	}
}

func (s *scanner) filter(n *syntax.Filter) {
	s.filterNamed(n.Line(), n.Name, n.IsTest)
	// These take the name of another filter or test.
	position := 0
	switch n.Name {
	case "selectattr", "rejectattr":
		position = 1
	case "map", "select", "reject":
	default:
		return
	}
	if position < len(n.Args.Pos) {
		if name, ok := constantText(n.Args.Pos[position]); ok {
			s.filterNamed(n.Line(), name, n.Name != "map")
		}
	}
}

func (s *scanner) filterNamed(line int, name string, isTest bool) {
	kind, salts := "filter", filter.Named
	if isTest {
		kind, salts = "test", filter.Test
	}
	status := Unsupported
	if salts(s.env, name) != nil || jinja.HasBuiltIn(name, isTest) {
		status = Native
	}
	s.add(s.file.at(line), status, kind, name, "")
}

// follow reads what an import or include may name, and returns those files.
func (s *scanner) follow(ctx context.Context, target syntax.Expr, isOptional bool) (found []fileKey) {
	if s.rendered[s.file.fileKey] {
		return nil
	}
	if list, ok := target.(*syntax.List); ok {
		for _, item := range list.Items {
			found = append(found, s.follow(ctx, item, true)...)
		}
		return found
	}
	name := sketch(target)
	if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		name = path.Join(path.Dir(s.file.name), name)
	}
	found, as := s.matching(s.file, name), s.role
	if name = withUsualVariables(s.file, name); len(found) == 0 && (!isOptional || isComputed(name)) {
		s.notFound(s.file.at(target.Line()), name)
	} else if len(found) > 1 {
		as = guessed
	}
	for _, key := range found {
		if path.Ext(key.name) != ".sls" || s.rendered[key] { // an SLS has its own turn
			s.template(ctx, key, as)
		}
	}
	return found
}
