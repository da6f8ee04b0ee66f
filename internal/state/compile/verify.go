package compile

import (
	"fmt"
	"strings"

	"pinch/internal/value"
)

// Verify returns what is wrong with the form of high data.
func Verify(high *value.Dict) []string {
	var problems []string
	for key, content := range high.All() {
		body, isDict := content.(*value.Dict)
		v := verifier{id: value.String(key), sls: field(body, "__sls__")}
		if _, isText := key.(value.Str); !isText {
			v.failf("ID '%s' in SLS '%s' is not formed as a string, but is type %s. It may need to be quoted.",
				v.id, v.sls, key.TypeName())
		} else if isMeta(v.id) {
			continue
		}
		if !isDict {
			v.failf("The type %s in %s is not formatted as a dictionary", v.id, value.String(content))
		}
		for state, args := range body.Fields() {
			if !isMeta(state) {
				v.declaration(state, args)
			}
		}
		problems = append(problems, v.problems...)
	}
	return problems
}

// verifier checks the declarations of one ID.
type verifier struct {
	id, sls  string
	problems []string
}

func (v *verifier) failf(format string, args ...any) {
	v.problems = append(v.problems, fmt.Sprintf(format, args...))
}

func (v *verifier) declaration(state string, content value.Value) {
	if value.IsNone(content) {
		v.failf("ID '%s' in SLS '%s' contains a short declaration (%s) with a trailing colon. "+
			"When not passing any arguments to a state, the colon must be omitted.", v.id, v.sls, state)
		return
	}
	args, ok := content.(*value.List)
	if !ok {
		v.failf("State '%s' in SLS '%s' is not formed as a list", v.id, v.sls)
		return
	}

	var functions []string
	if _, function, dotted := strings.Cut(state, "."); dotted {
		functions = append(functions, function)
	}
	for _, arg := range args.Items {
		switch arg := arg.(type) {
		case value.Str:
			functions = append(functions, string(arg))
			if strings.Contains(strings.TrimSpace(string(arg)), " ") {
				v.failf(`The function "%s" in state "%s" in SLS "%s" has whitespace, a function with whitespace `+
					`is not supported, perhaps this is an argument that is missing a ":"`, arg, v.id, v.sls)
			}
		case *value.Dict:
			v.argument(arg)
		}
	}
	if len(functions) == 0 {
		v.failf("No function declared in state '%s' in SLS '%s'", v.id, v.sls)
	} else if len(functions) > 1 {
		v.failf("Too many functions declared in state '%s' in SLS '%s'. Please choose one of the following: %s",
			v.id, v.sls, strings.Join(functions, ", "))
	}
}

func (v *verifier) argument(arg *value.Dict) {
	keyword, content, _ := FirstEntry(arg)
	list, isList := content.(*value.List)
	switch {
	case keyword == "names" && !isList:
		v.failf("The 'names' argument in state '%s' in SLS '%s' needs to be formed as a list", v.id, v.sls)
	case keyword == "names":
		for _, entry := range list.Items {
			v.namesEntry(entry)
		}
	case IsRequisite(keyword):
		if !isList {
			v.failf("The %s statement in state '%s' in SLS '%s' needs to be formed as a list", keyword, v.id, v.sls)
		}
		for _, reference := range items(content) {
			v.reference(reference)
		}
		if arg.Len() != 1 {
			v.failf("Multiple dictionaries defined in argument of state '%s' in SLS '%s'", v.id, v.sls)
		}
	}
}

func (v *verifier) namesEntry(entry value.Value) {
	name, overrides, ok := FirstEntry(entry)
	if !ok {
		return
	}
	list, wellFormed := value.Items(overrides)
	for _, override := range list {
		_, isDict := override.(*value.Dict)
		wellFormed = wellFormed && isDict
	}
	if !wellFormed {
		v.failf("The arguments of '%s' under 'names' in state '%s' in SLS '%s' need to be formed as a list "+
			"of dictionaries", name, v.id, v.sls)
	}
}

func (v *verifier) reference(reference value.Value) {
	if _, bare := reference.(value.Str); bare {
		return
	}
	if d, _ := reference.(*value.Dict); d.Len() != 1 {
		v.failf("Requisite declaration %s in state %s in SLS %s is not formed as a single key dictionary",
			value.String(reference), v.id, v.sls)
		return
	}
	state, target, _ := FirstEntry(reference)
	if short, _, dotted := strings.Cut(state, "."); dotted {
		v.failf("Invalid requisite type '%s' in state '%s', in SLS '%s'. Requisite types must not contain dots, "+
			"did you mean '%s'?", state, v.id, v.sls, short)
	}
	switch target.(type) {
	case *value.Dict, *value.List, *value.Set:
		v.failf("Illegal requisite \"%s\" in SLS \"%s\", please check your syntax.\n", value.String(target), v.sls)
	}
}
