// Package jinjamod is Salt's jinja module, for looking at a formula's map and data files from the command line.
package jinjamod

import (
	"context"
	"fmt"

	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("import_json", importJSON),
		module.Def("import_yaml", importYAML),
		module.Def("load_map", loadMap),
	}
}

type pathArgs struct {
	Path string `salt:"path"`
}

// importJSON returns what the import_json tag makes of a file on the file server.
func importJSON(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	return evaluate(ctx, env, "import_json _path as result", a.Path)
}

// importYAML returns what the import_yaml tag makes of a file on the file server.
func importYAML(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	return evaluate(ctx, env, "import_yaml _path as result", a.Path)
}

type loadMapArgs struct {
	Path  string `salt:"path"`
	Value string `salt:"value"`
}

// loadMap returns one variable of a template on the file server, such as the settings in a formula's map.jinja.
func loadMap(ctx context.Context, env *module.Env, a loadMapArgs) (value.Value, error) {
	return evaluate(ctx, env, fmt.Sprintf("from _path import %s as result with context", a.Value), a.Path)
}

func evaluate(ctx context.Context, env *module.Env, statement, path string) (value.Value, error) {
	text, err := render.Template(ctx, env, "jinja", render.Source{
		Text:    []byte("{% " + statement + " %}{{ result | tojson }}"),
		Context: value.DictOf("_path", path, "sls", "", "tpldir", "."),
	})
	if err != nil {
		return nil, err
	}
	return json.Load(text)
}
