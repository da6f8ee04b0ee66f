package modulestate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

func runOldForm(ctx context.Context, env *module.Env, given *value.Dict) (module.Result, error) {
	name := given.GetStr("name")
	fn, err := env.Functions.Lookup(env, name)
	if missing, ok := errors.AsType[*module.NotAvailableError](err); ok && missing.Advice != "" {
		return module.Failedf("Module function %s is not available. %s", name, missing.Advice), nil
	} else if err != nil {
		return module.Failedf("Module function %s is not available", name), nil
	}
	if env.Test {
		return module.Pending(fmt.Sprintf("Module function %s is set to execute", name), nil), nil
	}
	args, problem := oldFormArgs(fn.Signature(), given)
	if problem != "" {
		return module.Failed(problem), nil
	}
	returned, err := fn.Call(ctx, env, args)
	if err != nil {
		return module.Failedf("Module function %s threw an exception. Exception: %s", name, err), nil
	}
	comment, changes := fmt.Sprintf("Module function %s executed", name), value.DictOf("ret", returned)
	if !succeeded(returned) {
		return module.Failed(comment).WithChanges(changes), nil
	}
	return module.Changed(comment, changes), nil
}

// keyFor returns the argument of the state that stands for a parameter. Those that a state run takes for itself get "m_".
func keyFor(param string) string {
	switch param {
	case "name", "names", "fun", "state", "saltenv":
		return "m_" + param
	}
	return param
}

// oldFormArgs picks a function's arguments from the state's. As in Salt, *args and **kwargs are each given
// under their own name, and any other argument is dropped.
func oldFormArgs(sig *module.Signature, given *value.Dict) (args module.Args, problem string) {
	args = module.ArgsOf()
	extra := given.Get(keyFor(sig.VarArgs))
	var missing []string
	for _, param := range sig.Positional() {
		content := given.Get(keyFor(param.Name))
		switch {
		case content == nil && param.Required:
			missing = append(missing, keyFor(param.Name))
		case extra != nil && content == nil:
			args.Positional = append(args.Positional, value.OrNone(param.Default))
		case extra != nil:
			args.Positional = append(args.Positional, content)
		case content != nil:
			args.Keywords.Set(param.Name, content)
		}
	}
	if len(missing) > 0 {
		return args, "The following arguments are missing: " + strings.Join(missing, " ")
	}
	if extra != nil {
		list, ok := value.Items(extra)
		if !ok {
			return args, fmt.Sprintf("'%s' must be a list.", sig.VarArgs)
		}
		args.Positional = append(args.Positional, list...)
	}
	if given.Has(sig.VarKeywords) && given.GetDict(sig.VarKeywords) == nil {
		return args, fmt.Sprintf("'%s' must be a dict.", sig.VarKeywords)
	}
	args.Keywords.Update(given.GetDict(sig.VarKeywords))
	return args, ""
}
