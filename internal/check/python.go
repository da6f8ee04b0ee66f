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

type pythonPatterns struct{ noCode, definition, alias, imports, saltName, lookup *regexp.Regexp }

var patterns = sync.OnceValue(func() pythonPatterns {
	return pythonPatterns{
		noCode:     regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|#[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`),
		definition: regexp.MustCompile(`(?m)^(?:def +([a-zA-Z]\w*)|([a-z]\w*) *=)`),
		alias:      regexp.MustCompile(`["'](\w+)["']`),
		imports:    regexp.MustCompile(`(?m)^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*|.*)`),
		saltName:   regexp.MustCompile(`(?:^|[^\w.])(salt\.(?:utils|modules|states|exceptions)(?:\.\w+)+)`),
		lookup:     regexp.MustCompile(`__(salt|states|utils)__\[\s*["'](\w+\.\w+)["']\s*\]`),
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
	code := patterns().noCode.ReplaceAllStringFunc(f.text, func(text string) string {
		return strings.Map(func(r rune) rune { return choose(r == '\n', r, ' ') }, text)
	})
	lineAt := func(offset int) Place { return f.at(1 + strings.Count(code[:offset], "\n")) }
	for _, span := range patterns().imports.FindAllStringSubmatchIndex(code, -1) {
		from := ""
		if span[2] >= 0 {
			from = code[span[2]:span[3]] + "."
		}
		for item := range strings.SplitSeq(strings.TrimPrefix(code[span[4]:span[5]], "("), ",") {
			if words := strings.Fields(item); len(words) > 0 && words[0] != `\` {
				c.imported(f, lineAt(span[0]), kind, strings.TrimSuffix(from+words[0], ".*"), isGuarded(code, span[0]))
			}
		}
	}
	for _, span := range patterns().saltName.FindAllStringSubmatchIndex(code, -1) {
		if start := strings.LastIndexByte(code[:span[2]], '\n') + 1; !isImport(code[start:]) {
			c.imported(f, lineAt(span[2]), kind, code[span[2]:span[3]], isGuarded(code, start))
		}
	}
	c.lookups(f, kind)
}

func (c *checker) lookups(f *file, kind module.Kind) {
	for i, text := range strings.Split(f.text, "\n") {
		for _, match := range patterns().lookup.FindAllStringSubmatch(text, -1) {
			switch at, name := f.at(i+1), match[2]; {
			case strings.HasPrefix(strings.TrimSpace(text), "#"):
			case match[1] == "salt":
				c.use(at, module.Modules, name, nil)
			case match[1] == "states":
				c.use(at, module.States, name, nil)
			case !c.isCustom(utils, name):
				c.imported(f, at, kind, "salt.utils."+name, false)
			}
		}
	}
}

func isImport(code string) bool {
	code = strings.TrimLeft(code, " \t")
	return strings.HasPrefix(code, "import ") || strings.HasPrefix(code, "from ")
}

// isGuarded reports whether the line at offset is right under a "try" or an "except", where a file makes do without.
func isGuarded(code string, offset int) bool {
	indentOf := func(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
	indent := indentOf(code[offset:])
	for _, above := range slices.Backward(strings.Split(code[:offset], "\n")) {
		if text := strings.TrimSpace(above); text != "" && indentOf(above) < indent {
			return text == "try:" || strings.HasPrefix(text, "except")
		}
	}
	return false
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
