package systool

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

// CallText calls a function that returns text. Any other answer, such as False, gives "".
func CallText(ctx context.Context, env *module.Env, function string, args ...any) (string, error) {
	ret, err := env.Call(ctx, function, args...)
	text, _ := ret.(value.Str)
	return string(text), err
}

// CallTrue reports whether a function returns True itself, since many return the text of an error in place of False.
func CallTrue(ctx context.Context, env *module.Env, function string, args ...any) (bool, error) {
	ret, err := env.Call(ctx, function, args...)
	return ret == value.Bool(true), err
}

// CallDict calls a function that returns a dict. Any other answer reads as an empty one.
func CallDict(ctx context.Context, env *module.Env, function string, args ...any) (*value.Dict, error) {
	ret, err := env.Call(ctx, function, args...)
	dict, _ := ret.(*value.Dict)
	return dict, err
}
