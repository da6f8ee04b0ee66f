package pkgjob

import (
	"context"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

func TestAMissingFileIsNamedWithoutItsCredentials(t *testing.T) {
	type args struct {
		_ module.Ignored `salt:"*args"`
	}
	notFound := module.Def("cache_file", func(context.Context, *module.Env, args) (value.Value, error) { return value.False, nil })
	env := module.NewEnv(config.FromDict(value.NewDict()), []module.Provider{{Name: "cp", Funcs: func() []module.Func { return []module.Func{notFound} }}}, nil)
	for _, login := range []string{"me:secret", "me:secret%", "secret"} {
		_, err := LocalFile(t.Context(), env, "https://"+login+"@a.example/a.deb", "base")
		if err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), "a.example/a.deb") {
			t.Errorf("%s gave %v", login, err)
		}
	}
}
