package testmod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

type retcodeArgs struct {
	Code int `salt:"code,default=42"`
}

// retcode returns True, and gives the job this return code.
func retcode(_ context.Context, env *module.Env, a retcodeArgs) (value.Value, error) {
	env.SetRetcode(a.Code)
	return value.True, nil
}

type exceptionArgs struct {
	Message value.Value `salt:"message,default=Test Exception"`
}

// exception fails with the message.
func exception(_ context.Context, _ *module.Env, a exceptionArgs) (value.Value, error) {
	return nil, module.Errorf("%s", value.String(a.Message))
}

type assertionArgs struct {
	Assertion bool `salt:"assertion"`
}

// assertion fails unless its argument is true.
func assertion(_ context.Context, _ *module.Env, a assertionArgs) (value.Value, error) {
	if !a.Assertion {
		return nil, module.Errorf("AssertionError")
	}
	return value.None, nil
}

type raiseArgs struct {
	Name string         `salt:"name"`
	Args []value.Value  `salt:"*args"`
	_    module.Ignored `salt:"**kwargs"`
}

// raiseException fails as the named Python exception would make a job fail.
// It returns False for a name that is not an exception's.
func raiseException(_ context.Context, env *module.Env, a raiseArgs) (value.Value, error) {
	message := strings.Join(value.Strings(value.Tuple(a.Args)), ", ")
	switch a.Name {
	case "salt.exceptions.CommandExecutionError":
		return nil, module.Errorf("%s", message)
	case "salt.exceptions.SaltInvocationError":
		return nil, module.Invalidf("%s", message)
	case "salt.exceptions.CommandNotFoundError":
		return nil, module.CommandNotFoundf("%s", message)
	case "TypeError":
		return nil, module.ArgumentErrorf("%s", message)
	}
	if strings.HasSuffix(a.Name, "Error") || strings.HasSuffix(a.Name, "Exception") {
		return nil, module.Errorf("%s: %s", a.Name, message)
	}
	env.Log.Error("No such exception: " + a.Name)
	return value.False, nil
}

type tryArgs struct {
	Function    string      `salt:"module"`
	ReturnError bool        `salt:"return_try_exception,default=False"`
	Kwargs      *value.Dict `salt:"**kwargs"`
}

// try calls a function with keyword arguments. If that fails it returns None, or with return_try_exception
// the error's text.
func try(ctx context.Context, env *module.Env, a tryArgs) (value.Value, error) {
	ret, err := env.CallArgs(ctx, a.Function, module.Args{Keywords: withoutInternal(a.Kwargs)})
	if err != nil && a.ReturnError {
		return value.Str(err.Error()), nil
	}
	return ret, nil
}
