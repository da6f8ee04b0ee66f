package module

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/py"
	"pinch/internal/value"
)

// Bind fills an argument struct as a call to function would, for a function that passes its **kwargs on.
func Bind[A any](ctx context.Context, env *Env, function string, args Args) (A, error) {
	var bound A
	err := signatureOf(reflect.TypeFor[A]()).bind(ctx, env, function, args, reflect.ValueOf(&bound).Elem())
	return bound, err
}

// bind fills the argument struct as Python would bind a call, and fails with Python's words.
func (s *Signature) bind(ctx context.Context, env *Env, function string, args Args, into reflect.Value) error {
	given := make([]value.Value, len(s.Params))
	for i, arg := range args.Positional[:min(s.positional, len(args.Positional))] {
		given[i] = value.OrNone(arg)
	}

	extra := value.NewDict()
	for name, arg := range args.Keywords.Fields() {
		i, named := s.byName[name]
		switch {
		case named && given[i] != nil:
			return ArgumentErrorf("%s() got multiple values for argument '%s'", function, name)
		case named:
			given[i] = arg
		case s.VarKeywords == "":
			return ArgumentErrorf("%s() got an unexpected keyword argument '%s'", function, name)
		default:
			extra.Set(name, arg)
		}
	}
	if len(args.Positional) > s.positional && s.VarArgs == "" {
		return s.tooManyError(function, len(args.Positional))
	}
	if err := s.checkRequired(function, given); err != nil {
		return err
	}

	for i, param := range s.Params {
		if err := param.assign(ctx, env, given[i], into); err != nil {
			return err
		}
	}
	if s.VarArgs != "" && len(args.Positional) > s.positional {
		setUnlessIgnored(into, s.varArgsField, slices.Clone(args.Positional[s.positional:]))
	}
	if s.VarKeywords != "" {
		setUnlessIgnored(into, s.varKeywordsField, extra)
	}
	return nil
}

func setUnlessIgnored(into reflect.Value, field reflect.StructField, v any) {
	if field.Type != reflect.TypeFor[Ignored]() {
		into.FieldByIndex(field.Index).Set(reflect.ValueOf(v))
	}
}

func (s *Signature) tooManyError(function string, given int) error {
	required := 0
	for _, param := range s.Params[:s.positional] {
		if param.Required {
			required++
		}
	}
	return ArgumentErrorf("%s", py.SurplusArguments(function, required, s.positional, given))
}

func (s *Signature) checkRequired(function string, given []value.Value) error {
	var missing []string
	for i, param := range s.Params {
		if param.Required && given[i] == nil {
			missing = append(missing, param.Name)
		}
	}
	if len(missing) > 0 {
		return ArgumentErrorf("%s", py.MissingArguments(function, missing))
	}
	return nil
}

// Refuses reports whether arg asks for something of a parameter that Pinch lacks.
func (p *Param) Refuses(arg value.Value) bool {
	return p.Unsupported && !value.IsNone(arg) && !value.Equal(arg, p.Default) && (value.Truth(arg) || value.Truth(p.Default))
}

func (p *Param) assign(ctx context.Context, env *Env, arg value.Value, into reflect.Value) error {
	if p.Unsupported {
		if !p.Refuses(arg) {
			return nil
		}
		return Invalidf("Pinch does not support the argument '%s'", p.Name)
	}
	if arg == nil {
		arg = p.Default
	}
	if arg == nil || p.field.Type == reflect.TypeFor[Ignored]() {
		return nil
	}
	if wanted := assign(ctx, env, arg, into.FieldByIndex(p.field.Index)); wanted != "" {
		// The value stays out of the message, since it may be a secret.
		return ArgumentErrorf("argument '%s' must be %s, not %s", p.Name, wanted, arg.TypeName())
	}
	return nil
}

// assign reads arg as loosely as Python code would, and returns what it wanted if it cannot:
//
//	value.Value              as it is
//	bool                     by its truth
//	string, Path             the text of any scalar, so that 644 is "644"
//	int, float64             a number, or text that holds one
//	[]string, []value.Value  a list, or one item
//	*value.Dict              a dict
//	a pointer to the above   nil for None
//
// None gives the zero value of any type but value.Value.
func assign(ctx context.Context, env *Env, arg value.Value, field reflect.Value) (wanted string) {
	target := field.Addr().Interface()
	if raw, ok := target.(*value.Value); ok {
		*raw = arg
		return ""
	}
	if value.IsNone(arg) {
		return ""
	}
	ok := true
	switch target := target.(type) {
	case *bool:
		*target = value.Truth(arg)
	case *string:
		*target, ok = scalarText(arg)
		wanted = "a string"
	case *Path:
		var text string
		text, ok = scalarText(arg)
		*target, wanted = Path(ExpandUser(ctx, env, text)), "a path"
	case *int:
		*target, ok = integer(arg)
		wanted = "an integer"
	case *float64:
		*target, ok = number(arg)
		wanted = "a number"
	case *[]value.Value:
		*target = slices.Clone(value.Listify(arg))
	case *[]string:
		*target = value.Strings(arg)
	case **value.Dict:
		*target, ok = arg.(*value.Dict)
		ok, wanted = ok || !value.Truth(arg), "a dictionary"
	default:
		if field.Kind() != reflect.Pointer {
			panic(fmt.Sprintf("a parameter cannot have the type %s", field.Type()))
		}
		field.Set(reflect.New(field.Type().Elem()))
		return assign(ctx, env, arg, field.Elem())
	}
	if ok {
		return ""
	}
	return wanted
}

func scalarText(v value.Value) (string, bool) {
	switch v := v.(type) {
	case *value.List, *value.Dict, *value.Set, value.Tuple:
		return "", false
	case value.Bytes:
		return string(v), true
	}
	return value.String(v), true
}

func integer(v value.Value) (int, bool) {
	switch v := v.(type) {
	case value.Str:
		n, err := strconv.Atoi(strings.TrimSpace(string(v)))
		return n, err == nil
	case value.Float:
		return int(v), true
	}
	n, ok := value.AsInt(v)
	return int(n), ok
}

func number(v value.Value) (float64, bool) {
	if text, ok := v.(value.Str); ok {
		n, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
		return n, err == nil
	}
	return value.AsFloat(v)
}

// ExpandUser replaces a leading ~ or ~name with that user's home. An unknown name is left as it is.
func ExpandUser(ctx context.Context, env *Env, path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	var home string
	if name == "" {
		home, _ = os.UserHomeDir()
	} else if user, ok := env.Accounts.User(ctx, name); ok {
		home = user.Home
	}
	if home == "" {
		return path
	}
	if expanded := strings.TrimRight(home, "/") + path[1+len(name):]; expanded != "" {
		return expanded
	}
	return "/"
}
