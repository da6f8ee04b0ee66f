package module

import (
	"reflect"
	"runtime"
	"strings"

	"pinch/internal/value"
)

// GoName is the full name of the Go function behind f, by which its doc comment is found.
func (f *Func) GoName() string {
	if f.body == nil {
		return ""
	}
	return runtime.FuncForPC(reflect.ValueOf(f.body).Pointer()).Name()
}

// Positional returns the parameters that may be given by position.
func (s *Signature) Positional() []Param { return s.Params[:s.positional] }

// UnsupportedNames returns the parameters that fail when they are set.
func (s *Signature) UnsupportedNames() []string {
	var names []string
	for _, param := range s.Params {
		if param.Unsupported {
			names = append(names, param.Name)
		}
	}
	return names
}

// String writes the parameters that work as Python would, without the brackets.
func (s *Signature) String() string {
	var words []string
	add := func(params []Param) {
		for _, param := range params {
			if !param.Unsupported {
				words = append(words, param.String())
			}
		}
	}
	add(s.Positional())
	if s.VarArgs != "" {
		words = append(words, "*"+s.VarArgs)
	}
	add(s.Params[s.positional:])
	if s.VarKeywords != "" {
		words = append(words, "**"+s.VarKeywords)
	}
	return strings.Join(words, ", ")
}

// String gives "name" or "name=default", with ... for a default that is not a value.
func (p Param) String() string {
	switch _, isList := p.Default.(value.Tuple); {
	case p.Required:
		return p.Name
	case p.Default == nil:
		return p.Name + "=..."
	case isList:
		return p.Name + "=[]"
	}
	return p.Name + "=" + value.Repr(p.Default)
}
