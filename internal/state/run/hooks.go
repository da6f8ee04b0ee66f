package run

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// callHook calls a function such as mod_init in the module of low. A failure is logged and gives nil.
func (r *Runner) callHook(ctx context.Context, low *value.Dict, function string, args ...any) value.Value {
	fn, err := r.env.States.Lookup(r.env, low.GetStr("state")+"."+function)
	if err != nil {
		return nil
	}
	env := r.envFor(low)
	env.Config, env.Test = r.env.Config, r.env.Config.Bool("test")
	returned, err := guarded(env, func() (value.Value, error) { return fn.Call(ctx, env, module.ArgsOf(args...)) })
	if err != nil {
		env.Log.Error("A state module's hook failed", "function", fn.Name, "error", err)
	}
	return returned
}

// initModule calls the mod_init of a state module before each of its states, until that returns true.
func (r *Runner) initModule(ctx context.Context, low *value.Dict) {
	if state := low.GetStr("state"); !r.initialized[state] {
		r.initialized[state] = value.Truth(r.callHook(ctx, low, "mod_init", low))
	}
}

// aggregate lets a state module move the work of a chunk's group into that chunk.
func (r *Runner) aggregate(ctx context.Context, chunk *compile.Chunk) {
	if chunk.Low.GetBool("__agg__") {
		return
	}
	group := value.NewList()
	for _, member := range chunk.Group() {
		if r.mayRunWith(member, chunk) {
			group.Append(member.Low)
		}
	}
	if len(group.Items) == 0 {
		return
	}
	chunk.Low.Set("__agg__", true)
	if merged, ok := r.callHook(ctx, chunk.Low, "mod_aggregate", chunk.Low, group, r.results).(*value.Dict); ok {
		chunk.Low = merged
	}
}

// mayRunWith reports whether each requisite of member has either succeeded or holds leader back as well.
// Otherwise a package would be installed before its repository is there, or although a requisite fails.
func (r *Runner) mayRunWith(member, leader *compile.Chunk) bool {
	shared := leader.Requisites()
	return !slices.ContainsFunc(member.Requisites(), func(requisite compile.Requisite) bool {
		t := r.taskOf(requisite.Target)
		return (t.result == nil || t.inBackground || failed(t.result)) && !slices.Contains(shared, requisite)
	})
}

// reload refreshes the grains, the pillar and the modules, if a state asks for it or may have installed something.
func (r *Runner) reload(ctx context.Context, low, result *value.Dict) {
	if low.GetBool("reload_grains") {
		if err := r.env.Minion.RefreshGrains(ctx, r.env); err != nil {
			addWarnings(result, value.Str("Cannot reload the grains: "+err.Error()))
		}
	}
	if low.GetBool("reload_pillar") && r.opts.Pillar != nil {
		if pillar, err := r.opts.Pillar(ctx); err != nil {
			addWarnings(result, value.Str("Cannot reload the pillar: "+err.Error()))
		} else {
			r.env.Pillar = pillar
		}
	}
	if low.GetBool("force_reload_modules") || (changed(result) && mayChangeModules(low)) {
		r.env.Functions.Reload()
		r.env.States.Reload()
	}
}

func mayChangeModules(low *value.Dict) bool {
	switch name := low.GetStr("name"); compile.Function(low) {
	case "file.recurse":
		return true
	case "file.managed":
		if strings.HasSuffix(name, ".py") || strings.HasSuffix(name, ".so") {
			return true
		}
	case "file.symlink":
		if strings.Contains(name, "bin") {
			return true
		}
	}
	state := low.GetStr("state")
	return state == "pkg" || state == "pip" ||
		low.GetBool("reload_modules") || low.GetBool("reload_grains") || low.GetBool("reload_pillar")
}

// beaconChunks returns the calls of mod_beacon for the states that have the argument beacon.
func beaconChunks(order []*compile.Chunk) []*compile.Chunk {
	var chunks []*compile.Chunk
	seen := map[*compile.Chunk]bool{}
	for _, chunk := range order {
		if chunk.Low.Has("beacon") && !seen[chunk] {
			seen[chunk] = true
			chunks = append(chunks, followUp(chunk, "mod_beacon", "beacon_"))
		}
	}
	return chunks
}

// followUp returns a chunk that calls a hook of another at the end of the run, under an ID of its own.
func followUp(chunk *compile.Chunk, function, idPrefix string) *compile.Chunk {
	low := hookOf(chunk.Low, function)
	low.Set("__id__", idPrefix+low.GetStr("__id__"))
	for key := range low.Fields() {
		if compile.IsRequisite(key) || key == "__prereq__" {
			low.Delete(key)
		}
	}
	return compile.NewChunk(low)
}
