package pkgrepostate

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"pinch/internal/aptsource"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

type aptSettings struct {
	_ module.Ignored `salt:"**kwargs"`
	aptsource.Settings
}

// planApt makes the edit on a list that it does not save, so that the dry run and the real run cannot disagree.
func planApt(ctx context.Context, env *module.Env, repo string, a managedArgs) (plan, error) {
	p := plan{kwargs: a.Kwargs.Copy()}
	p.kwargs.Update(value.DictOf("disabled", !a.isEnabled(), "aptkey", a.AptKey, "saltenv", env.DefaultSaltenv()))
	settings, err := module.Bind[aptSettings](ctx, env, "managed", module.Args{Keywords: p.kwargs})
	if err != nil {
		return p, err
	}
	line, err := aptsource.ParseRepo(repo, env.Grains)
	if err != nil {
		return p, err
	}
	sources, err := aptsource.Load(aptsource.Dir)
	if err != nil {
		return p, err
	}
	if aptsource.IsPPA(repo) {
		line, settings.File, settings.CleanFile = cmp.Or(sources.AsWritten(line), line), "", false
	}
	edit, err := sources.Apply(line, settings.Settings)
	if p.isNew = edit.Old == nil; p.isNew || err != nil {
		return p, err
	}

	p.changes = differences(edit.Old.RecordFor(edit.Line), edit.New.RecordFor(edit.Line),
		[]string{"comps", "disabled", "dist", "suites", "type", "types", "uri", "uris", "line", "architectures", "signedby"})
	if edit.Changed && p.changes.Len() == 0 {
		p.changes.Set("file", edit.New.File)
	}
	if a.lacksKeyFile(edit.New.SignedBy) {
		p.changes.Set("key", value.DictOf("new", edit.New.SignedBy, "old", nil))
	}
	return p, nil
}

// lacksKeyFile reports whether the state is to write a key to a file that is not there.
func (a managedArgs) lacksKeyFile(signedBy string) bool {
	_, err := os.Stat(signedBy)
	return err != nil && filepath.IsAbs(signedBy) && (!a.AptKey || host.Which("apt-key") == "") &&
		slices.ContainsFunc([]string{"key_url", "key_text", "keyid"}, a.Kwargs.GetBool)
}
