package check

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pinch/internal/module"
	"pinch/internal/saltnames"
	"pinch/internal/state/run"
	"pinch/internal/value"
)

// state is one declaration. In an "extend" it may have no function.
type state struct {
	file                 *file
	line                 int
	id, module, function string
	args                 []*node
	isDotted             bool // its function is not among its items
	extends              bool
}

func (s *state) fullName() string { return s.module + "." + s.function }

// arg returns an argument, or an empty node.
func (s *state) arg(name string) *node {
	if i := slices.IndexFunc(s.args, func(n *node) bool { return n.key == name }); i >= 0 {
		return s.args[i]
	}
	return &node{}
}

var (
	identifier = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\w|` + opening + `[^` + closing + `]*` + closing + `)+$`)
	})
	slot = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`__slot__:salt:(\w+\.\w+)\(`) })
)

// statesIn finds the declarations under the IDs of top.
func statesIn(f *file, top *node) []*state {
	var states []*state
	for _, id := range top.children {
		switch {
		case id.key == "extend":
			for _, s := range statesIn(f, id) {
				s.extends = true
				states = append(states, s)
			}
		case isWithoutID(id):
			if s := readState(id); s != nil {
				s.file = f
				states = append(states, s)
			}
		case id.isItem || id.key == "" || id.key == "include" || id.key == "exclude":
		default:
			for _, n := range append([]*node{{text: id.text, line: id.line}}, id.children...) {
				if s := readState(n); s != nil {
					s.file, s.id = f, id.key
					states = append(states, s)
				}
			}
		}
	}
	return states
}

// isWithoutID recognises a state whose ID a macro prints, or which stands in the file that includes this one.
// An ID never has items.
func isWithoutID(n *node) bool {
	return len(n.children) > 0 && n.children[0].isItem && saltnames.Find(string(module.States), n.key) != saltnames.Nowhere
}

// readState takes "file.managed:", "file.managed" and "file:" with the function among its items.
func readState(n *node) *state {
	name := n.key
	if name == "" {
		name = n.text
	} else if n.text != "" && !isComputed(n.text) && n.text[0] != '*' {
		return nil
	}
	s := &state{line: n.line}
	s.module, s.function = splitName(name)
	s.isDotted = s.function != ""
	for _, child := range n.children {
		switch {
		case child.isItem && child.key == "" && s.function == "":
			s.function = child.text
		case child.isItem && child.key != "":
			s.args = append(s.args, child)
		case isComputed(child.text) && child.key == "":
			s.args = append(s.args, &node{key: child.text, line: child.line})
		case !child.isItem && child.key != "":
			return nil
		}
	}
	if isComputed(n.text) && n.key != "" {
		s.args = append(s.args, &node{key: n.text, line: n.line})
	}
	isBare := s.function == "" && (n.key == "" || len(s.args) == 0)
	if n.isItem || isBare || !identifier().MatchString(s.module) || (s.function != "" && !identifier().MatchString(s.function)) {
		return nil
	}
	return s
}

// splitName cuts at the first dot that is not in a computed part.
func splitName(name string) (moduleName, function string) {
	inside := false
	for i, r := range name {
		switch {
		case string(r) == opening || string(r) == closing:
			inside = !inside
		case r == '.' && !inside:
			return name[:i], name[i+1:]
		}
	}
	return name, ""
}

// isForMaster recognises orchestrations and reactors.
func isForMaster(top *node) bool {
	if top == nil {
		return false
	}
	for _, id := range top.children {
		for _, n := range id.children {
			first, rest, _ := strings.Cut(n.key, ".")
			reacts := slices.Contains([]string{"local", "runner", "wheel", "caller"}, first) && strings.Contains(rest, ".")
			if reacts || (first == "salt" && saltnames.Find(string(module.States), n.key) != saltnames.Nowhere) {
				return true
			}
		}
	}
	return false
}

// declarations reports the states under top. Text that mayBeData, such as a macro's, counts only where it names
// a state that exists.
func (c *checker) declarations(ctx context.Context, f *file, top *node, mayBeData bool) {
	for _, s := range statesIn(f, top) {
		if s.function != "" {
			if status, _ := c.judge(module.States, s.fullName()); status == Unknown && (mayBeData || !c.looksLikeState(s)) {
				continue
			}
			c.state(ctx, s)
		}
		c.states = append(c.states, s)
	}
	for _, id := range top.children {
		for _, n := range append([]*node{id}, id.children...) {
			isBody := n == id || (n.key == "" && !n.isItem)
			if !mayBeData && isBody && id.key != "include" && n.text == dataMark {
				c.add(f.at(n.line), Unseen, "state", "printed as data", "a template computes the whole declaration")
			}
		}
	}
}

// looksLikeState tells an unknown state from a list in a data file that happens to end in .sls.
func (c *checker) looksLikeState(s *state) bool {
	_, isCustom := c.custom[moduleKey{module.States, s.module}]
	hasModule := isCustom || saltnames.HasModule(string(module.States), s.module)
	if s.isDotted {
		return hasModule || len(s.args) > 0
	}
	return hasModule && len(s.args) > 0
}

func (c *checker) state(ctx context.Context, s *state) {
	s = s.withArgsOfNames()
	callsFunctions := s.module == "module" && !c.isCustom(module.States, s.fullName())
	c.use(s.file.at(s.line), module.States, s.fullName(), slices.DeleteFunc(s.arguments(s.args), func(a argument) bool {
		return callsFunctions && a.name != "returner"
	}))
	if callsFunctions {
		c.moduleRun(s)
	}
	provider := s.arg("provider")
	if low := value.DictOf("state", s.module, "provider", provider.text); !isComputed(provider.text) && run.SwapsProvider(low) {
		c.add(s.file.at(provider.line), Unsupported, "argument", s.fullName()+"(provider)", "")
	}
	for _, arg := range s.args {
		arg.each(func(n *node) {
			if n.key == "fun" && (arg.key == "onlyif" || arg.key == "unless") {
				c.use(s.file.at(n.line), module.Modules, n.text, c.declared(n.text, s.arguments(n.children)))
			}
			if call := slot().FindStringSubmatch(n.text); call != nil {
				c.use(s.file.at(n.line), module.Modules, call[1], nil)
			}
		})
	}
	c.sources(ctx, s)
}

// withArgsOfNames adds the arguments that single entries of "names" have.
func (s *state) withArgsOfNames() *state {
	whole := *s
	for _, name := range s.arg("names").children {
		for _, arg := range name.children {
			if arg.isItem {
				whole.args = append(slices.Clip(whole.args), arg)
			}
		}
	}
	return &whole
}

// declared keeps the arguments that are a function's own, where they stand among others.
func (c *checker) declared(function string, args []argument) []argument {
	offers, _ := c.offers(module.Modules, function)
	return slices.DeleteFunc(args, func(a argument) bool {
		return a.name == "name" || !slices.ContainsFunc(offers, func(o offer) bool {
			return slices.ContainsFunc(o.Signature().Params, func(p module.Param) bool { return p.Name == a.name })
		})
	})
}

func (s *state) arguments(nodes []*node) []argument {
	var args []argument
	for _, n := range nodes {
		if n.key != "" {
			args = append(args, argument{n.key, n.value(), s.file.at(n.line)})
		}
	}
	return args
}

// moduleRun reports the functions that either form of module.run calls.
func (c *checker) moduleRun(s *state) {
	isNewForm := false
	for _, arg := range s.args {
		name, _, _ := strings.Cut(arg.key, ":")
		if _, function := splitName(name); function != "" {
			isNewForm = true
			items := slices.DeleteFunc(slices.Clone(arg.children), func(n *node) bool { return !n.isItem })
			c.use(s.file.at(arg.line), module.Modules, name, s.arguments(items))
		}
	}
	if name := s.arg("name"); !isNewForm && name.text != "" {
		c.use(s.file.at(name.line), module.Modules, name.text, c.declared(name.text, s.arguments(s.args)))
	} else if !isNewForm && strings.Contains(s.id, ".") {
		c.use(s.file.at(s.line), module.Modules, s.id, c.declared(s.id, s.arguments(s.args)))
	}
}
