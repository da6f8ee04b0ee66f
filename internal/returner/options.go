package returner

import (
	"context"

	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/value"
)

// option returns a returner's setting, or nil. The job's ret_kwargs come first, then the settings under the name in
// its ret_config, and then the returner's own.
func option(ctx context.Context, env *module.Env, ret *value.Dict, returner, name string) value.Value {
	if given := ret.GetDict("ret_kwargs").Get(name); given != nil {
		return given
	}
	if ret.GetBool("ret_config") {
		if found := setting(ctx, env, ret.GetStr("ret_config")+"."+returner, name); value.Truth(found) {
			return found
		}
	}
	return setting(ctx, env, returner, name)
}

// setting looks in the dictionary that is called section, and then for the flat key "section.name".
func setting(ctx context.Context, env *module.Env, section, name string) value.Value {
	whole, _ := env.Call(ctx, "config.option", section)
	settings, _ := whole.(*value.Dict)
	found := settings.Get(name)
	if found == nil {
		found, _ = env.Call(ctx, "config.option", section+"."+name)
	}
	if value.IsNone(found) || value.Equal(found, value.Str("")) {
		return nil
	}
	return found
}

func textOr(given value.Value, otherwise string) string {
	if value.IsNone(given) {
		return otherwise
	}
	return value.String(given)
}

// toJSON writes as text what JSON has no form for, so that one odd value does not cost the whole return.
func toJSON(data *value.Dict) (string, error) {
	return json.Dump(data, json.Options{KeepUnicode: true, Default: func(v value.Value) value.Value { return value.Str(value.String(v)) }})
}
