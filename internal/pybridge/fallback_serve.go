package pybridge

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"pinch/internal/module"
	"pinch/internal/value"
)

// serveSalt stands in for the master and the minion process, for the Salt of the fallback.
func serveSalt(ctx context.Context, env *module.Env, q *value.Dict) (value.Value, error) {
	fields := q.GetDict("fields")
	switch cmd := q.GetStr("cmd"); cmd {
	case "own":
		var names []string
		for _, name := range value.Strings(fields.Get("modules")) {
			names = append(names, env.Functions.OwnNames(env, name)...)
		}
		return value.Of(names), nil
	case "has_master":
		return value.Bool(env.Master != nil), nil
	case "_pillar":
		return env.Minion.CompilePillar(ctx, env, module.PillarRequest{
			Saltenv: fields.GetStr("saltenv"), Pillarenv: fields.GetStr("pillarenv"),
			Override: fields.GetDict("pillar_override"), Ext: fields.GetDict("ext"),
		})
	case "_file_hash", "_file_find", "_serve_file":
		found, err := serveFile(ctx, env, cmd, fields.GetStr("saltenv"), fields.GetStr("path"))
		if errors.Is(err, fs.ErrNotExist) {
			return value.Str(""), nil
		}
		return found, err
	case "_file_list", "_dir_list", "_file_list_emptydirs", "_symlink_list", "_file_envs":
		return serveListing(ctx, env, cmd, fields.GetStr("saltenv"), fields.GetStr("prefix"))
	default:
		if env.Master == nil {
			return nil, module.Errorf("This minion has no master to send %s to", cmd)
		}
		return env.Master.Request(ctx, cmd, fields)
	}
}

// serveFile answers _serve_file with a local path, so that the content stays out of the pipe.
func serveFile(ctx context.Context, env *module.Env, cmd, saltenv, path string) (value.Value, error) {
	if cmd == "_serve_file" {
		local, err := env.Files.Cache(ctx, saltenv, path)
		return value.Str(local), err
	}
	info, err := env.Files.Stat(ctx, saltenv, path)
	if cmd == "_file_hash" {
		return value.DictOf("hsum", info.Hash, "hash_type", info.HashType), err
	}
	const regularFile = 0o100000
	return value.DictOf("rel", path, "stat", value.ListOf(regularFile|int(info.Mode.Perm()), 0, 0, 1, 0, 0, info.Size, 0, 0, 0)), err
}

func serveListing(ctx context.Context, env *module.Env, cmd, saltenv, prefix string) (value.Value, error) {
	var names []string
	var err error
	switch cmd {
	case "_file_list":
		names, err = env.Files.List(ctx, saltenv, prefix)
	case "_dir_list":
		names, err = env.Files.Dirs(ctx, saltenv, prefix)
	case "_file_list_emptydirs":
		names, err = env.Files.EmptyDirs(ctx, saltenv, prefix)
	case "_file_envs":
		names, err = env.Files.Envs(ctx)
	default:
		links, err := env.Files.Symlinks(ctx, saltenv, prefix)
		targets := value.NewDict()
		for _, link := range slices.Sorted(maps.Keys(links)) {
			targets.Set(link, links[link])
		}
		return targets, err
	}
	return value.Of(names), err
}
