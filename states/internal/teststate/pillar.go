package teststate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

type checkPillarArgs struct {
	Name       module.Ignored `salt:"name"`
	Present    []string       `salt:"present,default=None"`
	Boolean    []string       `salt:"boolean,default=None"`
	Integer    []string       `salt:"integer,default=None"`
	String     []string       `salt:"string,default=None"`
	Listing    []string       `salt:"listing,default=None"`
	Dictionary []string       `salt:"dictionary,default=None"`
	Verbose    bool           `salt:"verbose,default=False"`
}

// checkPillar fails unless the pillar has the given keys, each with a value of the type that it is listed under.
func checkPillar(_ context.Context, env *module.Env, a checkPillarArgs) (module.Result, error) {
	failures, passes := value.NewDict(), value.NewDict() // a line for each key
	for _, check := range []struct {
		keys            []string
		typeName, shown string
	}{
		{a.Present, "", "None"},
		{a.Boolean, "bool", "<class 'bool'>"},
		{a.Integer, "int", "<class 'int'>"},
		{a.String, "str", "(<class 'str'>,)"},
		{a.Listing, "list", "<class 'list'>"},
		{a.Dictionary, "dict", "<class 'dict'>"},
	} {
		for _, key := range check.keys {
			switch found := nested.Get(env.Pillar, key, nested.Delimiter); {
			case value.IsNone(found):
				failures.Set(key, fmt.Sprintf("Pillar key \"%s\" is missing.\n", key))
			case check.typeName != "" && !isInstance(found, check.typeName):
				failures.Set(key, fmt.Sprintf("Pillar key \"%s\" is not %s.\n", key, check.shown))
			default:
				passes.Set(key, fmt.Sprintf("- %s (%s)\n", key, check.shown))
			}
		}
	}
	if failures.Len()+passes.Len() == 0 {
		return module.Result{}, module.Invalidf("Name at least one pillar key to check")
	}
	comment := joinLines(failures)
	if a.Verbose && passes.Len() > 0 {
		comment += "Those keys passed the check:\n" + joinLines(passes)
	}
	if failures.Len() > 0 {
		return module.Failed(comment), nil
	}
	return module.Unchanged(comment), nil
}

func isInstance(v value.Value, typeName string) bool {
	return v.TypeName() == typeName || (v.TypeName() == "bool" && typeName == "int")
}

func joinLines(byKey *value.Dict) string {
	var text strings.Builder
	for _, line := range byKey.All() {
		text.WriteString(value.String(line))
	}
	return text.String()
}
