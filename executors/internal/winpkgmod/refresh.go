//go:build windows

package winpkgmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

type buildArgs struct {
	_        module.Ignored `salt:"**kwargs"`
	Saltenv  string         `salt:"saltenv,default=None"`
	Verbose  value.Value    `salt:"verbose,default=False"`
	Failhard value.Value    `salt:"failhard,default=True"`
}

// refreshDB fetches the package definitions under winrepo_source_dir and renders them. It counts the good and the bad
// files, and fails if one is bad, unless failhard is False.
func refreshDB(ctx context.Context, env *module.Env, a buildArgs) (value.Value, error) {
	return a.report(repoOf(env, a.Saltenv).refresh(ctx))
}

// genrepo is refresh_db for the definitions that are already in the file cache.
func genrepo(ctx context.Context, env *module.Env, a buildArgs) (value.Value, error) {
	return a.report(repoOf(env, a.Saltenv).build(ctx))
}

func (a buildArgs) report(b build, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	bad := b.GetDict("errors").DeepCopy()
	counts := value.DictOf("total", b.good.Len()+bad.Len(), "success", b.good.Len(), "failed", bad.Len())
	if value.IsTrue(a.Verbose) {
		counts.Set("success_list", b.good)
	}
	if value.IsTrue(a.Verbose) || bad.Len() > 0 {
		counts.Set("failed_list", bad)
	}
	if bad.Len() > 0 && value.IsTrue(a.Failhard) {
		return nil, module.ErrorWithInfo("Error occurred while generating repo db", counts)
	}
	return counts, nil
}

type repoDataArgs struct {
	Saltenv string `salt:"saltenv,default=None"`
}

// getRepoData returns all rendered definitions, the map from full names to packages, and the faults of bad files.
func getRepoData(ctx context.Context, env *module.Env, a repoDataArgs) (value.Value, error) {
	db, err := repoOf(env, a.Saltenv).load(ctx)
	if err != nil {
		return nil, err
	}
	return db.DeepCopy(), nil
}

type packageInfoArgs struct {
	Name    string `salt:"name"`
	Saltenv string `salt:"saltenv,default=None"`
}

// getPackageInfo returns the definitions of one package by version.
func getPackageInfo(ctx context.Context, env *module.Env, a packageInfoArgs) (value.Value, error) {
	db, err := repoOf(env, a.Saltenv).load(ctx)
	if versions := db.packages().GetDict(a.Name); versions != nil {
		return versions.DeepCopy(), err
	}
	return value.NewDict(), err
}
