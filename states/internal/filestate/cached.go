package filestate

import (
	"cmp"
	"context"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type cachedArgs struct {
	Name           string `salt:"name"`
	SourceHash     string `salt:"source_hash,default=''"`
	SourceHashName string `salt:"source_hash_name,default=None"`
	SkipVerify     bool   `salt:"skip_verify,default=False"`
	Saltenv        string `salt:"saltenv,default=base"`
	UseEtag        bool   `salt:"use_etag,default=False"`
	fileops.Signers
	fileops.SigBackend
}

// cached fetches a file into the minion's cache and checks it against source_hash. A local file is only checked.
func cached(ctx context.Context, env *module.Env, a cachedArgs) (module.Result, error) {
	source := fileops.Source{URL: a.Name, Hash: a.SourceHash, HashName: a.SourceHashName, Saltenv: a.Saltenv, UseEtag: a.UseEtag}
	if source.IsRemote() && !a.SkipVerify && !a.UseEtag && a.SourceHash == "" {
		return failedf("Unable to verify upstream hash of source file %s, please set source_hash or set skip_verify or use_etag to True",
			fileops.Redact(a.Name))
	}
	var sum fileops.Sum
	if a.SourceHash != "" {
		var err error
		if sum, err = source.Sum(ctx, env, ""); err != nil {
			return refused(err)
		}
	}
	switch {
	case env.Test:
		return pendingf(nil, "%s: %s", cacheForecast(source.Cached(env), sum), fileops.Redact(a.Name))
	case source.IsLocal():
		return a.checkLocal(localPath(ctx, env, source), sum)
	}
	return a.fetch(ctx, env, source, sum)
}

func localPath(ctx context.Context, env *module.Env, source fileops.Source) string {
	return pypath.Real(module.ExpandUser(ctx, env, source.LocalPath()))
}

func cacheForecast(path string, sum fileops.Sum) string {
	switch {
	case path == "":
		return "File will be cached"
	case sum.Hex == "":
		return "No hash found. File will be cached"
	case sum.Matches(path):
		return "File already cached"
	}
	return "Hashes don't match.\nFile will be cached"
}

func (a cachedArgs) checkLocal(path string, sum fileops.Sum) (module.Result, error) {
	if !pypath.Exists(path) {
		return failedf("File %s is not present on the minion", path)
	}
	if a.SkipVerify || sum.Hex == "" {
		return unchangedf("File %s is present on the minion", path)
	}
	actual, err := fileops.SumOf(sum.Type, path)
	if err != nil {
		return refused(err)
	}
	if actual != sum {
		return failedf("File %s is present on the minion, but the hash (%s) does not match the specified hash (%s)", path, actual.Hex, sum.Hex)
	}
	return unchangedf("File %s is present on the minion and has hash %s", path, actual.Hex)
}

func (a cachedArgs) fetch(ctx context.Context, env *module.Env, source fileops.Source, sum fileops.Sum) (module.Result, error) {
	algorithm := cmp.Or(sum.Type, env.Config.Str("hash_type"))
	var old value.Value
	if before, err := fileops.SumOf(algorithm, source.Cached(env)); err == nil {
		old = value.Str(before.Hex)
	}
	path, err := source.Fetch(ctx, env, sum)
	if err != nil {
		return refused(err)
	}
	after, err := fileops.SumOf(algorithm, path)
	if err != nil {
		return failedf("Failed to cache %s, check minion log for more information", fileops.Redact(a.Name))
	}
	changes := value.NewDict()
	if old != value.Str(after.Hex) {
		changes.Set("hash", value.DictOf("old", old, "new", after.Hex))
	}
	switch {
	case a.SkipVerify || sum.Hex == "":
		return changedf(changes, "File is cached to %s", path)
	case after == sum:
		return changedf(changes, "File is already cached to %s with hash %s", path, after.Hex)
	}
	return module.Failedf("File is cached to %s, but the hash (%s) does not match the specified hash (%s)",
		path, after.Hex, sum.Hex).WithChanges(changes), nil
}

type notCachedArgs struct {
	Name    string `salt:"name"`
	Saltenv string `salt:"saltenv,default=base"`
}

// notCached removes a file from the minion's cache.
func notCached(ctx context.Context, env *module.Env, a notCachedArgs) (module.Result, error) {
	source, changes := fileops.Source{URL: a.Name, Saltenv: a.Saltenv}, value.DictOf("deleted", true)
	if source.IsLocal() {
		return unchangedf("File %s is a local path, no action taken", localPath(ctx, env, source))
	}
	if path := source.Cached(env); env.Test && path != "" {
		return pendingf(changes, "%s would be deleted", path)
	}
	switch path, err := source.Forget(env); {
	case err != nil:
		return failedf("Failed to delete %s: %s", path, fileops.ErrorText(err))
	case path == "":
		return unchangedf("%s is not cached", fileops.Redact(a.Name))
	default:
		return changedf(changes, "%s was deleted", path)
	}
}
