package module

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"pinch/internal/value"
)

// Signature is read from the tags of a function's argument struct. Field order is Salt's positional order,
// and the fields of an embedded struct stand in its place.
//
//	Name    string        `salt:"name"`                 required
//	Mode    value.Value   `salt:"mode,default=None"`    None, True, False, a number, [] or text ('755' if it looks like one of those)
//	Default value.Value   `salt:"default,optional"`     nil when absent, so that it differs from None
//	Rest    []value.Value `salt:"*args"`
//	Kwargs  *value.Dict   `salt:"**kwargs"`             or _ Ignored
//	Bg      bool          `salt:"bg,default=False"`     after **kwargs: a keyword that Salt takes out of kwargs
//
// A field's type decides how loosely the argument is read: see assign.
type Signature struct {
	Params []Param
	// VarArgs and VarKeywords are the names of *args and **kwargs, or "" if the function has none.
	VarArgs, VarKeywords string

	positional                     int // how many of Params may be given by position
	byName                         map[string]int
	varArgsField, varKeywordsField reflect.StructField
}

// Param is one named parameter.
type Param struct {
	Name     string
	Required bool
	Default  value.Value // nil if it is required or optional
	// FromKwargs marks a keyword that is not in Salt's own signature.
	FromKwargs bool
	// Unsupported marks a parameter of Salt's that fails when it is set.
	Unsupported bool

	field reflect.StructField
}

type (
	// Path is a file name in which a leading ~ is expanded.
	Path string
	// Ignored is the type of a parameter that has no effect in Salt either.
	Ignored struct{}
	// Unsupported is the type of a parameter that Pinch lacks. Any value but its default or None is an error.
	Unsupported struct{}
)

var signatures sync.Map // reflect.Type to *Signature

func signatureOf(args reflect.Type) *Signature {
	if known, ok := signatures.Load(args); ok {
		return known.(*Signature)
	}
	sig := &Signature{byName: map[string]int{}}
	sig.addFields(args, nil)
	signatures.Store(args, sig)
	return sig
}

// Takes reports whether name is one of the named parameters.
func (s *Signature) Takes(name string) bool {
	_, ok := s.byName[name]
	return ok
}

func (s *Signature) addFields(args reflect.Type, path []int) {
	for i := range args.NumField() {
		field := args.Field(i)
		field.Index = append(path[:len(path):len(path)], i)
		tag, tagged := field.Tag.Lookup("salt")
		switch {
		case !tagged && field.Anonymous:
			s.addFields(field.Type, field.Index)
		case !tagged:
			panic(fmt.Sprintf("%s.%s has no salt tag", args, field.Name))
		case strings.HasPrefix(tag, "**"):
			s.VarKeywords, s.varKeywordsField = tag[2:], field
		case strings.HasPrefix(tag, "*"):
			s.VarArgs, s.varArgsField = tag[1:], field
		default:
			s.addParam(field, tag)
		}
	}
}

func (s *Signature) addParam(field reflect.StructField, tag string) {
	name, option, _ := strings.Cut(tag, ",")
	param := Param{
		Name:        name,
		Required:    option == "",
		FromKwargs:  s.VarKeywords != "",
		Unsupported: field.Type == reflect.TypeFor[Unsupported](),
		field:       field,
	}
	if literal, ok := strings.CutPrefix(option, "default="); ok {
		param.Default = parseDefault(literal)
	} else if option != "" && option != "optional" {
		panic(fmt.Sprintf("bad salt tag %q", tag))
	}
	if s.Takes(name) {
		panic(fmt.Sprintf("parameter %q is declared twice", name))
	}
	if s.VarArgs == "" && s.VarKeywords == "" {
		s.positional++
	}
	s.byName[name] = len(s.Params)
	s.Params = append(s.Params, param)
}

func parseDefault(literal string) value.Value {
	switch literal {
	case "None":
		return value.None
	case "True":
		return value.True
	case "False":
		return value.False
	case "[]":
		return value.Tuple{} // a default is shared by all calls, so it must not be changeable
	}
	if len(literal) >= 2 && literal[0] == '\'' && literal[len(literal)-1] == '\'' {
		return value.Str(literal[1 : len(literal)-1])
	}
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return value.Int(n)
	}
	if f, err := strconv.ParseFloat(literal, 64); err == nil {
		return value.Float(f)
	}
	return value.Str(literal)
}
