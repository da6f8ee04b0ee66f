package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"pinch/internal/module"
)

// function is an execution or state function with its description.
type function struct {
	module.Func
	module, doc string
	// windowsOnly says that its source is not built for Linux.
	windowsOnly bool
	// always says that its provider works on every host.
	always bool
}

// comment is the doc comment of a Go function.
type comment struct {
	text        string
	windowsOnly bool
}

// comments finds the doc comments of Go functions in the source.
type comments struct {
	top       string
	byPackage map[string]map[string]comment
}

func newComments(top string) *comments { return &comments{top, map[string]map[string]comment{}} }

func (c *comments) describe(table []module.Provider) ([]function, error) {
	var functions []function
	var failures []error
	for _, provider := range table {
		for _, fn := range provider.Funcs() {
			doc, err := c.find(fn.GoName())
			if err != nil {
				failures = append(failures, fmt.Errorf("%s.%s: %w", provider.Name, fn.Name, err))
			}
			functions = append(functions, function{fn, provider.Name, doc.text, doc.windowsOnly, provider.Available == nil})
		}
	}
	return functions, errors.Join(failures...)
}

// find takes a name as the runtime gives it, such as pinch/states/internal/a.f or pinch/states/internal/a.(*T).f-fm,
// and turns "f does this." into "Does this."
func (c *comments) find(goName string) (comment, error) {
	parent, rest := path.Split(strings.TrimPrefix(goName, "pinch/"))
	pkg, name, _ := strings.Cut(strings.NewReplacer("(*", "", ")", "", "-fm", "", "[...]", "").Replace(rest), ".")
	docs, err := c.read(parent + pkg)
	if err != nil {
		return comment{}, err
	}
	words := strings.Fields(docs[name].text)
	if len(words) < 2 || words[0] != name[strings.LastIndex(name, ".")+1:] {
		return comment{}, fmt.Errorf("%s must be a named function with a doc comment that starts with its name", goName)
	}
	if words[1] == "is" {
		words[1] = "this is"
	}
	text := strings.Join(words[1:], " ")
	return comment{strings.ToUpper(text[:1]) + text[1:], docs[name].windowsOnly}, nil
}

func (c *comments) read(dir string) (map[string]comment, error) {
	if docs, ok := c.byPackage[dir]; ok {
		return docs, nil
	}
	paths, err := filepath.Glob(filepath.Join(c.top, dir, "*.go"))
	if err != nil {
		return nil, err
	}
	docs := map[string]comment{}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || !builtFor(runtime.GOOS, path) {
			continue
		}
		windowsOnly := !builtFor("linux", path)
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Doc != nil {
				docs[nameOf(fn)] = comment{fn.Doc.Text(), windowsOnly}
			}
		}
	}
	c.byPackage[dir] = docs
	return docs, nil
}

func builtFor(system, path string) bool {
	context := build.Default
	context.GOOS = system
	built, _ := context.MatchFile(filepath.Split(path)) // the compiler reports a file that cannot be read
	return built
}

func nameOf(fn *ast.FuncDecl) string {
	if fn.Recv == nil {
		return fn.Name.Name
	}
	receiver := fn.Recv.List[0].Type
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	return fmt.Sprintf("%s.%s", receiver, fn.Name.Name)
}
