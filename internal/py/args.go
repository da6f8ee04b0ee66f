package py

import (
	"fmt"
	"strings"

	"pinch/internal/value"
)

// Args are the arguments of a call. Kw may be nil.
type Args struct {
	Pos []value.Value
	Kw  *value.Dict
}

// Positional returns arguments without keywords.
func Positional(values ...value.Value) Args { return Args{Pos: values} }

// Unpack binds the arguments of the function fn to params, which alternate names and pointers:
//
//	err := args.Unpack("indent", "s", &text, "width?", &width)
//
// A name that ends in "?" is optional, and its variable keeps its value when it is absent. The name "*" takes the
// remaining positional arguments into a *[]value.Value, and "**" the remaining keywords into a **value.Dict.
// Other pointers are to value.Value, string (a str only), int (an int only), float64 or bool (the truth of anything).
func (a Args) Unpack(fn string, params ...any) error {
	if err := a.checkSurplus(fn, params); err != nil {
		return err
	}
	rest := a.Pos
	var missing []string
	for i := 0; i < len(params); i += 2 {
		name, optional := strings.CutSuffix(params[i].(string), "?")
		var arg value.Value
		switch {
		case name == "*":
			*params[i+1].(*[]value.Value), rest = rest, nil
			continue
		case name == "**":
			*params[i+1].(**value.Dict) = a.otherKeywords(params)
			continue
		case len(rest) > 0:
			if a.Kw != nil && a.Kw.Has(name) {
				return TypeError("%s() got multiple values for argument '%s'", fn, name)
			}
			arg, rest = value.OrNone(rest[0]), rest[1:]
		case a.Kw != nil:
			arg = a.Kw.Get(name)
		}
		if arg != nil {
			if err := store(params[i+1], arg, fn, name); err != nil {
				return err
			}
		} else if !optional {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return TypeError("%s", MissingArguments(fn, missing))
	}
	return nil
}

func (a Args) checkSurplus(fn string, params []any) error {
	most, least, anyPos, anyKw := 0, 0, false, false
	for i := 0; i < len(params); i += 2 {
		switch name := params[i].(string); {
		case name == "*":
			anyPos = true
		case name == "**":
			anyKw = true
		case strings.HasSuffix(name, "?"):
			most++
		default:
			most++
			least++
		}
	}
	if a.Kw.Len() > 0 && !anyKw {
		if others := a.otherKeywords(params).Keys(); len(others) > 0 {
			return TypeError("%s() got an unexpected keyword argument %s", fn, value.Repr(others[0]))
		}
	}
	if !anyPos && len(a.Pos) > most {
		return TypeError("%s", SurplusArguments(fn, least, most, len(a.Pos)))
	}
	return nil
}

func (a Args) otherKeywords(params []any) *value.Dict {
	others := a.Kw.Copy()
	for i := 0; i < len(params); i += 2 {
		others.Delete(strings.TrimSuffix(params[i].(string), "?"))
	}
	return others
}

// SurplusArguments is Python's complaint about too many positional arguments.
func SurplusArguments(fn string, least, most, given int) string {
	takes := fmt.Sprintf("from %d to %d positional arguments", least, most)
	if least == most {
		takes = fmt.Sprintf("%d positional argument%s", most, plural(most))
	}
	verb := "were"
	if given == 1 {
		verb = "was"
	}
	return fmt.Sprintf("%s() takes %s but %d %s given", fn, takes, given, verb)
}

// MissingArguments is Python's complaint about one or more required arguments that a call lacks.
func MissingArguments(fn string, names []string) string {
	list := strings.Join(names, "' and '")
	if last := len(names) - 1; last > 1 {
		list = strings.Join(names[:last], "', '") + "', and '" + names[last]
	}
	return fmt.Sprintf("%s() missing %d required positional argument%s: '%s'", fn, len(names), plural(len(names)), list)
}

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}

func store(target any, arg value.Value, fn, name string) (err error) {
	if p, ok := target.(*value.Value); ok {
		*p = arg
		return nil
	}
	if err := Usable(arg); err != nil {
		return err
	}
	var ok bool
	switch p := target.(type) {
	case *string:
		if *p, ok = AsStr(arg); !ok {
			return TypeError("%s() argument '%s' must be str, not %s", fn, name, arg.TypeName())
		}
	case *int:
		*p, err = Index(arg)
	case *float64:
		if *p, ok = value.AsFloat(arg); !ok {
			return TypeError("must be real number, not %s", arg.TypeName())
		}
	case *bool:
		*p = value.Truth(arg)
	default:
		panic("py: no conversion for parameter " + name + " of " + fn)
	}
	return err
}

// Index returns an int as a Go int, and refuses any other type.
func Index(v value.Value) (int, error) {
	if n, ok := value.AsInt(v); ok && int64(int(n)) == n {
		return int(n), nil
	}
	if _, ok := value.AsBig(v); ok {
		return 0, Errorf("OverflowError", "Python int too large to convert to C ssize_t")
	}
	return 0, TypeError("'%s' object cannot be interpreted as an integer", value.TypeName(v))
}
