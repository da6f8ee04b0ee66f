//go:build unix

// Package layout_test holds the code to the rules in docs/architecture.md.
package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pinch/test/internal/tools"
)

// layers lists the packages from the bottom up. A package may import those of its own layer and of the layers below.
// A name also covers the folders under it.
var layers = [][]string{
	{"internal/value", "internal/version", "internal/saltnames", "internal/testenv"},
	{
		"internal/config", "internal/diff", "internal/digest", "internal/glob", "internal/host", "internal/jinja",
		"internal/json", "internal/logging", "internal/match", "internal/msgpack", "internal/nested", "internal/netinfo",
		"internal/output", "internal/poll", "internal/py", "internal/pyre", "internal/safepath", "internal/scm", "internal/textenc",
		"internal/wincall", "internal/wininfo", "internal/yaml",
	},
	{"crypto"},
	{"transport"},
	{"grains"},
	{"pkgmgr", "service"},
	{"internal/module"},
	{"internal"}, // the libraries behind the modules
	{"executors"},
	{"states"},
	{"internal/job", "internal/control", "internal/minion", "internal/worker", "internal/daemon", "internal/doctor", "internal/cli"},
	{"cmd"},
	{"test", "tools"},
}

func layerOf(pkg string) int {
	for name := pkg; name != "."; name = filepath.Dir(name) {
		if i := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, name) }); i >= 0 {
			return i
		}
	}
	return -1
}

// modulePackage returns "executors/internal/cmdmod" for that package and those under it, and otherwise "".
func modulePackage(pkg string) string {
	parts := strings.Split(pkg, "/")
	if len(parts) < 3 || (parts[0] != "executors" && parts[0] != "states") {
		return ""
	}
	return strings.Join(parts[:3], "/")
}

// eachSource visits every Go file but the tests, for all platforms.
func eachSource(t *testing.T, visit func(pkg, name string, file *ast.File)) {
	top := tools.Top(t)
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != top && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			name, _ := filepath.Rel(top, path)
			visit(filepath.Dir(name), name, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsPointDown(t *testing.T) {
	eachSource(t, func(pkg, name string, file *ast.File) {
		if layerOf(pkg) < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "pinch/")
			from, to := modulePackage(pkg), modulePackage(imported)
			switch {
			case !ours:
			case layerOf(imported) > layerOf(pkg):
				t.Errorf("%s imports %s, which is above it", name, imported)
			case from != "" && to != "" && from != to:
				t.Errorf("%s imports %s, but modules call each other through Env", name, imported)
			}
		}
	})
}

func TestNothingRunsAtStartUp(t *testing.T) {
	eachSource(t, func(pkg, name string, file *ast.File) {
		if layerOf(pkg) == len(layers)-1 {
			return
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				if fn.Name.Name == "init" && fn.Recv == nil {
					t.Errorf("%s has an init function", name)
				}
				continue
			}
			ast.Inspect(decl, func(node ast.Node) bool {
				if call, ok := node.(*ast.SelectorExpr); ok && call.Sel.Name == "MustCompile" {
					t.Errorf("%s compiles a regular expression at start-up", name)
				}
				_, deferred := node.(*ast.FuncLit)
				return !deferred
			})
		}
	})
}
