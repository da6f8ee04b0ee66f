//go:build unix

package layout_test

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
)

const promised = "testdata/exported.txt"

func TestExportedNamesAreKept(t *testing.T) {
	var found []string
	eachSource(t, func(pkg, _ string, file *ast.File) {
		if file.Name.Name == "main" || slices.Contains(strings.Split(pkg, "/"), "internal") {
			return
		}
		for _, decl := range file.Decls {
			for _, line := range exportedBy(decl) {
				found = append(found, pkg+": "+line)
			}
		}
	})
	text, err := os.ReadFile(promised)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, line := range listed {
		if !slices.Contains(found, line) {
			t.Errorf("this was removed or changed, but every release keeps it:\n%s", line)
		}
	}
	for _, line := range found {
		if !slices.Contains(listed, line) {
			t.Errorf("this is new; unexport it, or add it to %s and keep it for good:\n%s", promised, line)
		}
	}
}

// exportedBy gives a line for each exported name, method and field of a declaration.
func exportedBy(decl ast.Decl) (lines []string) {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		receiver := ""
		if fn.Recv != nil {
			receiver = typesIn(fn.Recv) + " "
		}
		if fn.Name.IsExported() && (fn.Recv == nil || token.IsExported(strings.TrimLeft(receiver, "(*"))) {
			return []string{"func " + receiver + fn.Name.Name + signature(fn.Type)}
		}
		return nil
	}
	group := decl.(*ast.GenDecl)
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if spec.Name.IsExported() {
				lines = append(lines, typeLines(spec)...)
			}
		case *ast.ValueSpec:
			for i, name := range spec.Names {
				line := fmt.Sprint(group.Tok, " ", name.Name)
				if spec.Type != nil {
					line += " " + types.ExprString(spec.Type)
				}
				if group.Tok == token.CONST && i < len(spec.Values) {
					line += " = " + types.ExprString(spec.Values[i])
				}
				if name.IsExported() {
					lines = append(lines, line)
				}
			}
		}
	}
	return lines
}

func typeLines(spec *ast.TypeSpec) []string {
	head := "type " + spec.Name.Name + " "
	switch kind := spec.Type.(type) {
	case *ast.FuncType:
		return []string{head + "func" + signature(kind)}
	case *ast.StructType:
		lines := []string{head + "struct"}
		for _, field := range kind.Fields.List {
			if field.Names == nil {
				lines = append(lines, head+"embeds "+types.ExprString(field.Type))
			}
			for _, name := range field.Names {
				if name.IsExported() {
					lines = append(lines, head+"field "+name.Name+" "+types.ExprString(field.Type))
				}
			}
		}
		return lines
	}
	return []string{head + types.ExprString(spec.Type)}
}

// signature leaves out the names of parameters, which callers do not depend on.
func signature(fn *ast.FuncType) string {
	if fn.Results == nil {
		return typesIn(fn.Params)
	}
	return typesIn(fn.Params) + " " + typesIn(fn.Results)
}

func typesIn(fields *ast.FieldList) string {
	var all []string
	for _, field := range fields.List {
		all = append(all, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return "(" + strings.Join(all, ", ") + ")"
}
