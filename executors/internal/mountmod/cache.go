package mountmod

import (
	"context"
	"os"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// The cache is Salt's own file. It remembers the options that mount.mounted used, so that a dropped one is noticed.
func cachePath(env *module.Env) string { return filepath.Join(env.Config.Str("cachedir"), "mounts") }

func cachedMounts(env *module.Env) *value.Dict {
	content, _ := yaml.LoadFile(cachePath(env)) // one that is missing or damaged starts anew
	cache, _ := content.(*value.Dict)
	if mounts := cache.GetDict("mounts"); mounts != nil {
		return mounts
	}
	return value.NewDict()
}

func saveCache(env *module.Env, mounts *value.Dict) (value.Value, error) {
	text, err := yaml.Dump(value.DictOf("mounts", mounts), yaml.DumpOptions{})
	if err == nil {
		err = os.MkdirAll(filepath.Dir(cachePath(env)), 0o755)
	}
	if err == nil {
		err = host.WriteFile(cachePath(env), []byte(text), host.WriteOptions{Mode: 0o600}) // options may hold a password
	}
	if err != nil {
		return nil, module.Errorf("Unable to write mount cache: %v", err)
	}
	return value.Bool(true), nil
}

// readMountCache returns how mount.mounted last mounted a path, or an empty dict.
func readMountCache(_ context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	if entry := cachedMounts(env).GetDict(a.Name); entry != nil {
		return entry, nil
	}
	return value.NewDict(), nil
}

type cacheKeyArgs struct {
	RealName string `salt:"real_name"`
}

type writeCacheArgs struct {
	cacheKeyArgs
	Device    value.Value `salt:"device"`
	Mkmnt     value.Value `salt:"mkmnt"`
	Fstype    value.Value `salt:"fstype"`
	MountOpts value.Value `salt:"mount_opts"`
}

// writeMountCache records how a path was mounted.
func writeMountCache(_ context.Context, env *module.Env, a writeCacheArgs) (value.Value, error) {
	mounts := cachedMounts(env)
	mounts.Set(a.RealName, value.DictOf("device", a.Device, "fstype", a.Fstype, "mkmnt", a.Mkmnt, "opts", a.MountOpts))
	return saveCache(env, mounts)
}

// deleteMountCache forgets how a path was mounted.
func deleteMountCache(_ context.Context, env *module.Env, a cacheKeyArgs) (value.Value, error) {
	mounts := cachedMounts(env)
	if mounts.Delete(a.RealName) == nil {
		return value.Bool(true), nil
	}
	return saveCache(env, mounts)
}
