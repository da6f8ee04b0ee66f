package check

import (
	"context"
	_ "embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pinch/internal/module"
	"pinch/internal/pybridge"
)

// standardLibrary holds the names of Python's own modules, from 3.6 on.
//
//go:embed stdlib.txt
var standardLibrary string

const utils module.Kind = "utils"

type pythonPatterns struct{ definition, alias, lookup *regexp.Regexp }

var patterns = sync.OnceValue(func() pythonPatterns {
	return pythonPatterns{
		definition: regexp.MustCompile(`(?m)^(?:def +([a-zA-Z]\w*)|([a-z]\w*) *=)`),
		alias:      regexp.MustCompile(`["'](\w+)["']`),
		lookup:     regexp.MustCompile(`__(salt|states)__\[\s*["'](\w+\.\w+)["']\s*\]`),
	}
})

// extensions reports the tree's own modules, and learns their functions.
func (c *checker) extensions(ctx context.Context, saltenvs ...string) {
	kinds := map[*file]module.Kind{}
	for _, saltenv := range saltenvs {
		for _, name := range c.listings[saltenv] {
			folder, _, _ := strings.Cut(name, "/")
			status, detail := judgeFolder(folder)
			if status == "" || path.Ext(name) != ".py" {
				continue
			}
			if f := c.open(ctx, fileKey{saltenv, name}); f != nil {
				c.add(f.at(1), status, "module", name, detail)
				if status == Python {
					kinds[f] = module.Kind(folder[1:])
					c.learn(f, kinds[f])
				}
			}
		}
	}
	for f, kind := range kinds {
		c.python(f, kind)
	}
}

// judgeFolder gives no status to ordinary folders, and to those for the master.
func judgeFolder(folder string) (status Status, detail string) {
	switch folder {
	case "_modules", "_states", "_grains", "_utils", "_renderers", "_returners", "_beacons":
		return Python, ""
	case "_engines", "_executors", "_log_handlers", "_matchers", "_proxy", "_sdb", "_serializers":
		return Differs, "Pinch does not run modules of this kind"
	}
	return "", ""
}

func (c *checker) learn(f *file, kind module.Kind) {
	parts := strings.Split(strings.TrimSuffix(f.name, ".py"), "/")
	functions := []string{}
	for _, match := range patterns().definition.FindAllStringSubmatch(f.text, -1) {
		functions = append(functions, match[1]+match[2])
	}
	if _, rest, ok := strings.Cut(f.text, "__func_alias__"); ok {
		aliases, _, _ := strings.Cut(rest, "}")
		for _, match := range patterns().alias.FindAllStringSubmatch(aliases, -1) {
			functions = append(functions, match[1])
		}
	}
	for _, name := range pybridge.ModuleNames(parts[1], f.text) {
		key := moduleKey{kind, name}
		c.custom[key] = append(c.custom[key], functions...)
	}
}

// python reports what a Python file imports and calls. A #!py file has no kind.
func (c *checker) python(f *file, kind module.Kind) {
	for _, used := range pybridge.Imports(f.text) {
		if used.Util == "" || !c.isCustom(utils, used.Util) {
			c.imported(f, f.at(used.Line), kind, used.Name, used.Guarded)
		}
	}
	for i, text := range strings.Split(f.text, "\n") {
		for _, match := range patterns().lookup.FindAllStringSubmatch(text, -1) {
			if !strings.HasPrefix(strings.TrimSpace(text), "#") {
				c.use(f.at(i+1), choose(match[1] == "salt", module.Modules, module.States), match[2], nil)
			}
		}
	}
}

func (c *checker) imported(f *file, at Place, kind module.Kind, name string, guarded bool) {
	top, _, _ := strings.Cut(name, ".")
	if top != "salt" {
		_, inTree := c.custom[moduleKey{utils, top}]
		beside := path.Join(path.Dir(f.name), top)
		inTree = inTree || slices.Contains(c.listings[f.saltenv], beside+".py") || slices.Contains(c.listings[f.saltenv], beside+"/__init__.py")
		if top != "" && !inTree && !slices.Contains(strings.Fields(standardLibrary), top) {
			c.add(at, Python, "import", top, choose(guarded, "optional", "the interpreter needs this package"))
		}
		return
	}
	switch lacking := pybridge.Lacks(name); {
	case lacking == "":
	case guarded:
		c.add(at, Differs, "import", lacking, "not in Pinch's salt package, and the file catches the error")
	case kind == module.Modules || kind == module.States || kind == renderers || kind == utils:
		c.add(at, Fallback, "import", lacking, "not in Pinch's salt package")
	default:
		c.add(at, Unsupported, "import", lacking, "not in Pinch's salt package")
	}
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
