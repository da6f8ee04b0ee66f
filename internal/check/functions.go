package check

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/saltnames"
	"pinch/internal/state/run"
	"pinch/internal/value"
)

const renderers module.Kind = "renderers"

type moduleKey struct {
	kind module.Kind
	name string
}

// builtInModule is a module in all its providers. None is asked whether it is available, since the machine that
// checks a folder need not be like those that run it.
type builtInModule struct {
	funcs        map[string][]offer
	alternatives int // how many providers work only on some hosts
}

type offer struct {
	module.Func
	provider string // such as "apt", or "" for one that every host has
}

func (c *checker) offers(kind module.Kind, name string) (offers []offer, alternatives int) {
	moduleName, function, _ := strings.Cut(name, ".")
	key := moduleKey{kind, moduleName}
	m, known := c.builtIn[key]
	if !known {
		m.funcs = map[string][]offer{}
		table := c.tables.Functions
		if kind == module.States {
			table = c.tables.States
		}
		for _, provider := range table {
			if provider.Name == moduleName {
				m.add(provider)
			}
		}
		c.builtIn[key] = m
	}
	return m.funcs[function], m.alternatives
}

func (m *builtInModule) add(provider module.Provider) {
	funcs, label := provider.Funcs(), ""
	if provider.Available != nil && len(funcs) > 0 {
		m.alternatives++
		label = providerName(funcs)
	}
	for _, fn := range funcs {
		m.funcs[fn.Name] = append(m.funcs[fn.Name], offer{fn, label})
	}
}

// providerName makes "apt" of the package aptmod.
func providerName(funcs []module.Func) string {
	goPackage, _, _ := strings.Cut(path.Base(funcs[0].GoName()), ".")
	return strings.TrimSuffix(strings.TrimSuffix(goPackage, "mod"), "state")
}

// onlyWith names the providers of offers, unless every host has one of them.
func onlyWith(offers []offer, of int) string {
	var providers []string
	for _, o := range offers {
		providers = append(providers, o.provider)
	}
	if len(providers) >= of || slices.Contains(providers, "") {
		return ""
	}
	return "only with " + strings.Join(providers, " or ")
}

func (c *checker) isCustom(kind module.Kind, name string) bool {
	moduleName, function, _ := strings.Cut(name, ".")
	return slices.Contains(c.custom[moduleKey{kind, moduleName}], function)
}

// judge says who would supply a function.
func (c *checker) judge(kind module.Kind, name string) (status Status, detail string) {
	if c.isCustom(kind, name) {
		return Python, ""
	}
	if offers, alternatives := c.offers(kind, name); len(offers) > 0 {
		return Native, onlyWith(offers, alternatives)
	}
	return judgeLacking(kind, name)
}

func judgeLacking(kind module.Kind, name string) (status Status, detail string) {
	switch place := saltnames.Find(string(kind), name); {
	case place == saltnames.Nowhere:
		return Unknown, ""
	case place == saltnames.Dropped:
		return Fallback, "from Salt 3006 or an extension, since 3008 lacks it"
	case place == saltnames.Windows && runtime.GOOS != "windows":
		return Windows, ""
	}
	return Fallback, ""
}

// argument is one that is given by name. Its value is nil if a template computes it.
type argument struct {
	name  string
	value value.Value
	at    Place
}

// use reports a call of a function, and its arguments.
func (c *checker) use(at Place, kind module.Kind, name string, args []argument) {
	noun := "function"
	if kind == module.States {
		noun = "state"
	}
	if isComputed(name) {
		c.add(at, Unseen, noun, name, "a template computes its name")
		return
	}
	status, detail := c.judge(kind, name)
	c.add(at, status, noun, name, detail)
	if status != Native {
		return
	}
	offers, _ := c.offers(kind, name)
	for _, arg := range args {
		c.argument(kind, name, offers, arg)
	}
}

func (c *checker) argument(kind module.Kind, function string, offers []offer, arg argument) {
	var refusing, taking []offer
	for _, o := range offers {
		sig := o.Signature()
		if slices.ContainsFunc(sig.Params, arg.isRefusedBy) {
			refusing = append(refusing, o)
		} else if sig.Takes(arg.name) || sig.VarKeywords != "" {
			taking = append(taking, o)
		}
	}
	name := function + "(" + arg.name + ")"
	switch {
	case isComputed(arg.name) && len(refusing) > 0:
		lacking := strings.Join(refusing[0].Signature().UnsupportedNames(), ", ")
		c.add(arg.at, Unseen, "argument", function+"(...)", "a template computes its name, and Pinch lacks "+lacking)
	case isComputed(arg.name):
	case len(refusing) > 0 && arg.value == nil:
		c.add(arg.at, Unseen, "argument", name, "a template computes it, and Pinch takes only its default")
	case len(refusing) > 0:
		c.add(arg.at, Unsupported, "argument", name, onlyWith(refusing, len(offers)))
	case kind == module.States && (run.IsEngineKeyword(arg.name) || slices.Contains([]string{"name", "names", "umask", "aggregate"}, arg.name)):
	case len(taking) == 0:
		c.add(arg.at, Unknown, "argument", name, "")
	default:
		c.add(arg.at, Native, "argument", name, "")
	}
}

// isRefusedBy also holds where that depends on what a template computes.
func (a argument) isRefusedBy(param module.Param) bool {
	if isComputed(a.name) {
		return param.Unsupported
	}
	return param.Unsupported && param.Name == a.name && (a.value == nil || param.Refuses(a.value))
}

// renderer reports a stage of a pipeline, with its options.
func (c *checker) renderer(at Place, stage string) {
	name, _, _ := strings.Cut(strings.TrimSpace(stage), " ")
	status, detail := judgeLacking(renderers, name+".render")
	switch {
	case name == "py" || c.isCustom(renderers, name+".render"):
		status, detail = Python, ""
	case render.IsBuiltIn(name):
		status, detail = Native, ""
	}
	c.add(at, status, "renderer", name, detail)
}
