package states

import (
	"context"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/states/internal/filestate"
	"pinch/states/internal/pkgstate"
	"pinch/states/internal/servicestate"
)

type anyArgs struct {
	Kwargs *value.Dict `salt:"**kwargs"`
}

// The expected arguments of beacon.present are those in Salt's source.
func TestHooksAskForSaltsBeacons(t *testing.T) {
	echo := func(_ context.Context, _ *module.Env, a anyArgs) (module.Result, error) {
		return module.Unchanged(value.Repr(a.Kwargs)), nil
	}
	present := func() []module.Func { return []module.Func{module.DefState("present", echo)} }
	none := func() []module.Func { return nil }
	env := module.NewEnv(config.Defaults(), []module.Provider{{Name: "file", Funcs: none}}, []module.Provider{
		{Name: "beacon", Funcs: present}, {Name: "file", Funcs: filestate.Funcs},
		{Name: "pkg", Funcs: pkgstate.Funcs}, {Name: "service", Funcs: servicestate.Funcs},
	})
	data := value.DictOf("interval", 5, "recurse", false, "delay", 2)
	for function, want := range map[string]string{
		"file.directory": "{'name': 'beacon_inotify_a', 'files': {'a': {'mask': ['create', 'delete', 'modify'], 'auto_add': True, " +
			"'recurse': False, 'exclude': []}}, 'interval': 5, 'coalesce': False, 'beacon_module': 'inotify'}",
		"service.running": "{'name': 'beacon_service_a', 'services': {'a': {'onchangeonly': True, 'delay': 2, 'emitatstartup': False, " +
			"'uncleanshutdown': None}}, 'interval': 5, 'beacon_module': 'service'}",
		"pkg.installed": "{'name': 'beacon_pkg_a', 'pkgs': ['a'], 'interval': 60, 'beacon_module': 'pkg'}",
		"file.absent":   "file.absent does not work with the beacon state function",
	} {
		state, sfun, _ := strings.Cut(function, ".")
		result, err := env.CallState(t.Context(), state+".mod_beacon", "a", module.Kw("sfun", sfun, "beacon", true, "beacon_data", data))
		if err != nil || result.Comment != want {
			t.Errorf("%s: got %s, %v", function, result.Comment, err)
		}
	}
}
