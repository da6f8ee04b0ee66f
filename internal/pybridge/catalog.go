package pybridge

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"pinch/internal/config"
	"pinch/internal/module"
)

// catalog is what is known of the custom files between two reloads of the tables.
type catalog struct {
	cfg        *config.Config
	generation int

	byKind sync.Map    // module.Kind to []*file
	places sync.Map    // *module.Func to the path and attribute by which Python knows it
	loans  module.Memo // what the fallback has found
}

// file is a custom module. Its text says which names it may take, so that other names need no interpreter.
type file struct {
	kind       module.Kind
	path, stem string
	hasVirtual bool
	mayBe      []string

	imported atomic.Pointer[imported]

	judged    sync.Once
	needsSalt bool
}

func (b *Bridge) current(env *module.Env) *catalog {
	b.mu.Lock()
	defer b.mu.Unlock()
	if generation := env.Functions.Reloads(); b.catalog == nil || b.catalog.generation != generation {
		b.catalog = &catalog{cfg: b.cfg, generation: generation}
	}
	return b.catalog
}

func (c *catalog) files(kind module.Kind) []*file {
	known, ok := c.byKind.Load(kind)
	if !ok {
		known, _ = c.byKind.LoadOrStore(kind, scan(c.cfg, kind))
	}
	return known.([]*file)
}

// folders returns where modules of a kind are, in order of precedence.
func folders(cfg *config.Config, kind module.Kind) []string {
	var dirs []string
	for _, dir := range cfg.Strings("module_dirs") {
		dirs = append(dirs, filepath.Join(dir, string(kind)), filepath.Join(dir, "_"+string(kind)))
	}
	setting := string(kind) + "_dirs"
	switch kind {
	case module.Modules:
		setting = "module_dirs"
	case renderersKind:
		setting = "render_dirs"
	case Returners:
		setting = "returner_dirs"
	}
	dirs = append(dirs, cfg.Strings(setting)...)
	if synced := cfg.Str("extension_modules"); synced != "" {
		dirs = append(dirs, filepath.Join(synced, string(kind)))
	}
	return slices.Compact(dirs)
}

func scan(cfg *config.Config, kind module.Kind) []*file {
	var files []*file
	for _, dir := range folders(cfg, kind) {
		entries, _ := os.ReadDir(dir) // most hosts have no such folder
		for _, entry := range entries {
			stem, isFile := strings.CutSuffix(entry.Name(), ".py")
			path := filepath.Join(dir, entry.Name())
			if !isFile {
				path = filepath.Join(path, "__init__.py")
			}
			if stem == "" || stem[0] == '_' || stem[0] == '.' || slices.ContainsFunc(files, func(f *file) bool { return f.stem == stem }) {
				continue
			}
			if slices.Contains(cfg.Strings("disable_"+string(kind)), stem) {
				continue
			}
			// A file that cannot be read stays, so that importing it says why.
			if text, err := os.ReadFile(path); err == nil || isFile {
				files = append(files, newFile(kind, path, stem, string(text)))
			}
		}
	}
	return files
}

var (
	// naming finds the values of __virtualname__ and __virtual_aliases__, and the body of __virtual__.
	naming = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`__virtualname__[ :\w]*=.*|__virtual_aliases__[ :\w]*=[^)\]]*|def __virtual__.*(?:\n(?:[ \t#\r].*)?)*`)
	})
	// quotedName leaves out the words that __virtual__ only compares or looks up.
	quotedName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:return|else|and|or|[^=!]=|,)[\s(\[]*["'](\w+)["']`)
	})
)

func newFile(kind module.Kind, path, stem, text string) *file {
	f := &file{kind: kind, path: path, stem: stem, mayBe: []string{stem}, hasVirtual: strings.Contains(text, "__virtual")}
	if !f.hasVirtual {
		return f
	}
	for _, passage := range naming().FindAllString(text, -1) {
		for _, match := range quotedName().FindAllStringSubmatch(passage, -1) {
			f.mayBe = append(f.mayBe, match[1])
		}
	}
	return f
}

// candidates returns the files that may supply a module. If none says so and nothing is built in,
// they are all that might work their name out.
func candidates(files []*file, name string, builtIn bool) []*file {
	var named, unsure []*file
	for _, f := range files {
		if slices.Contains(f.mayBe, name) {
			named = append(named, f)
		} else if f.hasVirtual && !builtIn {
			unsure = append(unsure, f)
		}
	}
	if len(named) > 0 {
		return named
	}
	return unsure
}

// MayOverride reports, without starting Python, whether a custom file may replace a built-in execution function.
func MayOverride(cfg *config.Config, function string) bool {
	name, _, _ := strings.Cut(function, ".")
	return len(candidates(scan(cfg, module.Modules), name, true)) > 0
}

// ModuleNames returns the names that a custom file may take, going by its text.
func ModuleNames(stem, text string) []string { return newFile("", "", stem, text).mayBe }
