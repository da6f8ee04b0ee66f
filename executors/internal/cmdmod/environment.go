package cmdmod

import (
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// entries applies prepend_path, and lists the variables as a process gets them.
func (r *request) entries(all *value.Dict) []string {
	if r.PrependPath != "" {
		separator := string(os.PathListSeparator)
		name := variableName(all, "PATH")
		all.Set(name, strings.TrimSuffix(r.PrependPath+separator+all.GetStr(name), separator))
	}

	entries := make([]string, 0, all.Len())
	for name, content := range all.Fields() {
		entries = append(entries, name+"="+text(content))
	}
	return entries
}

// givenVariables reads the env argument: a dict, or a list of them.
func (r *request) givenVariables(env *module.Env) *value.Dict {
	given := value.NewDict()
	for _, item := range value.Listify(r.Env) {
		variables, ok := item.(*value.Dict)
		if !ok && value.Truth(item) {
			env.Log.Error("Ignoring a part of env that is not a dictionary but a " + value.TypeName(item))
		}
		for name, content := range variables.Fields() {
			if value.IsNone(content) {
				env.Log.Error("Environment variable '" + name + "' passed without a value. Setting value to an empty string")
				content = value.Str("")
			}
			given.Set(name, content)
		}
	}
	return given
}

func parseVariables(entries []string) *value.Dict {
	variables := value.NewDict()
	for _, entry := range entries {
		if name, content, ok := strings.Cut(entry, "="); ok && name != "" {
			variables.Set(name, content)
		}
	}
	return variables
}
