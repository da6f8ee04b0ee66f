package pkgstate

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// repeatable reports whether a state function can be run again for a watch, or for several states at once.
func repeatable(function string) bool {
	return slices.Contains([]string{"installed", "latest", "removed", "purged"}, function)
}

type initArgs struct {
	Low *value.Dict `salt:"low"`
}

// modInit has the package lists fetched once in a run, before the first installation that is needed.
func modInit(_ context.Context, env *module.Env, a initArgs) (value.Value, error) {
	if function := a.Low.GetStr("fun"); function != "installed" && function != "latest" {
		return value.False, nil
	}
	pkgjob.WantRefresh(env)
	return value.True, nil
}

type watchArgs struct {
	Name      value.Value `salt:"name"`
	Kwargs    *value.Dict `salt:"**kwargs"`
	StateFunc value.Value `salt:"sfun,default=None"`
}

// modWatch runs the state again when something that it watches has changed.
func modWatch(ctx context.Context, env *module.Env, a watchArgs) (module.Result, error) {
	function := value.String(a.StateFunc)
	if !repeatable(function) {
		return module.Failedf("pkg.%s does not work with the watch requisite", function), nil
	}
	return env.CallState(ctx, "pkg."+function, a.Name, module.Kwargs{Dict: a.Kwargs})
}

type aggregateArgs struct {
	Low     *value.Dict   `salt:"low"`
	Chunks  []value.Value `salt:"chunks"`
	Running *value.Dict   `salt:"running"`
}

// modAggregate adds to a state the packages of the states still to come that have the same options and no
// conditions, so that the package manager runs once for all of them.
func modAggregate(_ context.Context, _ *module.Env, a aggregateArgs) (value.Value, error) {
	own := targetsOf(a.Low)
	if !repeatable(a.Low.GetStr("fun")) || len(own) == 0 {
		return a.Low, nil
	}
	all := own
	for _, item := range a.Chunks {
		chunk, _ := item.(*value.Dict)
		if chunk == nil || chunk == a.Low || chunk.Has("__agg__") || a.Running.Has(compile.Tag(chunk)) || !mayJoin(a.Low, chunk) {
			continue
		}
		more, shared := partition(targetsOf(chunk), func(t pkgspec.Target) bool { return !all.Has(t.Name) })
		if !slices.ContainsFunc(shared, func(t pkgspec.Target) bool { return !slices.Contains(all, t) }) {
			all = append(all, more...)
			chunk.Set("__agg__", true)
		}
	}
	if len(all) > len(own) {
		a.Low.Set(listKey(a.Low), all.Arg())
		a.Low.Delete("version")
	}
	return a.Low, nil
}

func listKey(low *value.Dict) string {
	if low.GetBool("sources") {
		return "sources"
	}
	return "pkgs"
}

// targetsOf returns nothing for a malformed state, which then fails by itself.
func targetsOf(low *value.Dict) pkgspec.Targets {
	if isEmptyList(low.Get("pkgs")) {
		return nil
	}
	request := pkgjob.Request{Name: low.GetStr("name"), Version: low.GetStr("version"), Pkgs: low.Get("pkgs"), Sources: low.Get("sources")}
	targets, _ := request.Targets(nil)
	return targets
}

func mayJoin(low, chunk *value.Dict) bool {
	conditional := slices.ContainsFunc(value.Strings(value.Tuple(chunk.Keys())), func(key string) bool {
		return key == "onlyif" || key == "unless" || key == "creates" || key == "prereq" ||
			(strings.HasPrefix(key, "onchanges") || strings.HasPrefix(key, "onfail")) && !strings.HasSuffix(key, "_in")
	})
	return !conditional && listKey(low) == listKey(chunk) && value.Equal(optionsOf(low), optionsOf(chunk))
}

// optionsOf returns what in a low chunk says how, rather than what or when, to install.
func optionsOf(low *value.Dict) *value.Dict {
	options := value.NewDict()
	for key, setting := range low.Fields() {
		switch {
		case slices.Contains([]string{"name", "names", "pkgs", "sources", "version", "order", "name_order", "aggregate", "failhard"}, key):
		case strings.HasPrefix(key, "__") && key != "__env__", compile.IsRequisite(key), strings.HasSuffix(key, "_in"):
		default:
			options.Set(key, setting)
		}
	}
	return options
}
