package grainsmod

import (
	"context"
	"os"
	"path/filepath"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

type setvalsArgs struct {
	Grains        value.Value `salt:"grains"`
	Destructive   bool        `salt:"destructive,default=False"`
	RefreshPillar bool        `salt:"refresh_pillar,default=True"`
}

// setvals stores several grains in the grains file. With destructive, a value of None removes its grain.
func setvals(ctx context.Context, env *module.Env, a setvalsArgs) (value.Value, error) {
	grains, ok := a.Grains.(*value.Dict)
	if !ok {
		return nil, module.Invalidf("setvals grains must be a dictionary.")
	}
	if err := updateFile(ctx, env.Config, grains, a.Destructive); err != nil {
		return nil, err
	}
	if !env.Config.Bool("local") {
		if _, err := env.Call(ctx, "saltutil.refresh_grains", module.Kw("refresh_pillar", a.RefreshPillar)); err != nil {
			env.Log.Error("The grains are stored, but the refresh failed: " + err.Error())
		}
	}
	// Last, so that the rest of the job sees the new values even where the config overrides the file.
	apply(env.Grains, grains, a.Destructive)
	return grains, nil
}

type setvalArgs struct {
	Key           value.Value `salt:"key"`
	Value         value.Value `salt:"val"`
	Destructive   bool        `salt:"destructive,default=False"`
	RefreshPillar bool        `salt:"refresh_pillar,default=True"`
}

// setval stores one top-level grain in the grains file. With destructive, a value of None removes it.
func setval(ctx context.Context, env *module.Env, a setvalArgs) (value.Value, error) {
	grains := value.NewDict()
	if err := grains.Put(a.Key, a.Value); err != nil {
		return nil, module.ArgumentErrorf("%w", err)
	}
	return setvals(ctx, env, setvalsArgs{grains, a.Destructive, a.RefreshPillar})
}

func apply(grains, changes *value.Dict, destructive bool) {
	for key, v := range changes.All() {
		if destructive && value.IsNone(v) {
			grains.Remove(key)
		} else {
			grains.Store(key, value.DeepCopy(v))
		}
	}
}

// updateFile holds a lock, so that jobs which set different grains at once do not undo each other.
func updateFile(ctx context.Context, cfg *config.Config, changes *value.Dict, destructive bool) error {
	path := cfg.GrainsFile()
	for _, dir := range []string{cfg.Str("cachedir"), filepath.Dir(path)} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return module.Errorf("Unable to write to grains file at %s: %w", path, err)
		}
	}
	lock, err := host.Lock(ctx, filepath.Join(cfg.Str("cachedir"), "grains.lock"))
	if err != nil {
		return module.Errorf("Unable to write to grains file at %s: %w", path, err)
	}
	defer lock.Unlock()

	stored, err := cfg.ReadGrainsFile()
	if err != nil {
		return module.Errorf("Unable to read existing grains file: %w", err)
	}
	apply(stored, changes, destructive)
	text, err := yaml.Dump(stored, yaml.DumpOptions{Layout: yaml.Block})
	if err == nil {
		err = host.WriteFile(path, []byte(text), host.WriteOptions{FollowSymlinks: true})
	}
	if err != nil {
		return module.Errorf("Unable to write to grains file at %s: %w", path, err)
	}
	return nil
}
