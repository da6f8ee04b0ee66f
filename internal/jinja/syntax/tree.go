package syntax

import (
	"pinch/internal/py"
	"pinch/internal/value"
)

// Template is a parsed template whose names are resolved.
type Template struct {
	Body
	Blocks map[string]*Block
	// Needs lists the filters and tests that must exist even if they are never reached.
	Needs []*Filter
}

// Body is statements with a scope of their own.
type Body struct {
	Scope Scope
	Stmts []Stmt
}

// Stmt is a statement.
type Stmt interface{ Line() int }

// Expr is an expression.
type Expr interface{ Line() int }

type at int

// Line returns the line where a node starts.
func (a at) Line() int { return int(a) }

// The statements.
type (
	// Text is literal output.
	Text struct {
		at
		Text string
	}
	// Print is {{ X }}.
	Print struct {
		at
		X Expr
	}
	// Do is an expression whose value is dropped.
	Do struct {
		at
		X Expr
	}
	// If runs its first branch whose test holds, or Else.
	If struct {
		at
		Branches []Branch
		Else     []Stmt
	}
	// Branch is an "if" or "elif".
	Branch struct {
		Test  Expr
		Stmts []Stmt
	}
	// For is a loop. Test, if any, has a scope and a copy of the target to itself.
	For struct {
		at
		Target, Iter     Expr
		Loop             *Name // nil if the body has no use for "loop"
		Body, Else       Body
		TestScope        Scope
		TestTarget, Test Expr
		Recursive        bool
	}
	// Break is {% break %}.
	Break struct{ at }
	// Continue is {% continue %}.
	Continue struct{ at }
	// Set assigns to a Name, a NamespaceRef or a Tuple of them.
	Set struct {
		at
		Target, X Expr
	}
	// SetBlock assigns its body's output, after Filter if there is one.
	SetBlock struct {
		at
		Target Expr
		Filter *Filter
		Body   Body
	}
	// FilterBlock prints its body's output after Filter.
	FilterBlock struct {
		at
		Filter *Filter
		Body   Body
	}
	// With runs its body with further variables.
	With struct {
		at
		Targets, Values []Expr
		Body            Body
	}
	// Autoescape runs its body with HTML escaping on or off.
	Autoescape struct {
		at
		On   Expr
		Body Body
	}
	// Macro defines a macro, or with no Name the caller of a CallBlock. Defaults belong to the last of Params.
	Macro struct {
		at
		Name                    *Name
		Params                  []*Name
		Defaults                []Expr
		Caller, Varargs, Kwargs *Name // each nil unless the body uses it
		Body                    Body
	}
	// CallBlock prints a call that gets Caller as a keyword.
	CallBlock struct {
		at
		Call   *Call
		Caller *Macro
	}
	// Include prints another template.
	Include struct {
		at
		Template                   Expr
		IgnoreMissing, WithContext bool
	}
	// Import assigns another template to Target or, with no Target, some of its Names.
	Import struct {
		at
		Template    Expr
		Target      *Name
		Names       []ImportedName
		WithContext bool
		Tag         *Tag // set for an ImportTag
	}
	// ImportedName is "Name as Target".
	ImportedName struct {
		Name   string
		Target *Name
	}
	// Extends names the parent template.
	Extends struct {
		at
		Template Expr
	}
	// Block is a part that a child template may replace.
	Block struct {
		at
		Name             string
		Scoped, Required bool
		Body             Body
	}
	// Labelled is a BlockTag.
	Labelled struct {
		at
		Tag   *Tag
		Label Expr
		Stmts []Stmt
	}
)

// The expressions.
type (
	// Const is a literal that cannot be changed.
	Const struct {
		at
		Value value.Value
	}
	// Name is a variable.
	Name struct {
		at
		Ref
		Name   string
		stored bool
	}
	// NamespaceRef is the target in {% set X.Attr = ... %}.
	NamespaceRef struct {
		at
		X    *Name
		Attr string
	}
	// Tuple is (a, b).
	Tuple struct {
		at
		Items []Expr
	}
	// List is [a, b].
	List struct {
		at
		Items []Expr
	}
	// Dict is {a: b}.
	Dict struct {
		at
		Keys, Values []Expr
	}
	// Cond is "Then if Test else Else". Else may be nil.
	Cond struct {
		at
		Test, Then, Else Expr
	}
	// Logic is "X or Y", or "X and Y".
	Logic struct {
		at
		Or   bool
		X, Y Expr
	}
	// Not is "not X".
	Not struct {
		at
		X Expr
	}
	// Sign is -X or +X.
	Sign struct {
		at
		Minus bool
		X     Expr
	}
	// Binary is arithmetic.
	Binary struct {
		at
		Op   py.Op
		X, Y Expr
	}
	// Concat is a ~ b.
	Concat struct {
		at
		Items []Expr
	}
	// Compare is a chain such as X < a <= b.
	Compare struct {
		at
		X        Expr
		Ops      []py.Op
		Operands []Expr
	}
	// Attr is X.Name.
	Attr struct {
		at
		X    Expr
		Name string
	}
	// Item is X[Key].
	Item struct {
		at
		X, Key Expr
	}
	// Slice is a:b:c, as the key of an Item. Any part may be nil.
	Slice struct {
		at
		Start, Stop, Step Expr
	}
	// Call is Func(Args).
	Call struct {
		at
		Func Expr
		Args Args
	}
	// Filter is "X | Name(Args)" or "X is Name(Args)". X is nil where a block's output takes its place.
	Filter struct {
		at
		X      Expr
		Name   string
		Args   Args
		IsTest bool
	}
)

// Args are the arguments of a call, filter or test.
type Args struct {
	Pos            []Expr
	Keywords       []Keyword
	Star, StarStar Expr
}

// Keyword is "Name=X".
type Keyword struct {
	Name string
	X    Expr
}
