package filemod

import (
	"context"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type permsArgs struct {
	User  value.Value `salt:"user"`
	Group value.Value `salt:"group"`
	Mode  value.Value `salt:"mode"`
	Attrs *string     `salt:"attrs"`
}

func (a permsArgs) perms(followSymlinks bool) fileops.Perms {
	return fileops.Perms{
		Owner: fileops.Owner{User: a.User, Group: a.Group}, Mode: fileops.ModeOf(a.Mode), Attrs: a.Attrs, FollowSymlinks: followSymlinks,
	}
}

type checkPermsArgs struct {
	Name           module.Path `salt:"name"`
	Ret            *value.Dict `salt:"ret"`
	User           value.Value `salt:"user"`
	Group          value.Value `salt:"group"`
	Mode           value.Value `salt:"mode"`
	Attrs          *string     `salt:"attrs,default=None"`
	FollowSymlinks bool        `salt:"follow_symlinks,default=False"`
	fileops.SELinux
}

// checkPerms gives a file an owner, a mode and attributes. It returns a pair: the state result ret with the changes
// added, and what the file had before.
func checkPerms(ctx context.Context, env *module.Env, a checkPermsArgs) (value.Value, error) {
	found, err := stats(ctx, env, statsArgs{Path: a.Name, FollowSymlinks: a.FollowSymlinks})
	if err != nil {
		return nil, err
	}
	changes, err := permsArgs{a.User, a.Group, a.Mode, a.Attrs}.perms(a.FollowSymlinks).Enforce(ctx, env, string(a.Name))
	ret := extend(a.Ret, a.Name, changes)
	if err != nil {
		ret.Set("result", false)
		ret.Set("comment", strings.TrimPrefix(ret.GetStr("comment")+"; "+err.Error(), "; "))
	} else if env.Test && ret.GetBool("changes") {
		ret.Set("result", nil)
	}
	return value.Tuple{ret, a.history(found.(*value.Dict), changes, env.Test)}, nil
}

// history is Salt's account of the permissions: "l" for the last ones and "c" for those that change.
func (a checkPermsArgs) history(before, changes *value.Dict, dryRun bool) *value.Dict {
	history := value.DictOf("luser", before.Get("user"), "lgroup", before.Get("group"), "lmode", before.Get("mode"))
	if _, numeric := a.User.(value.Int); numeric {
		history.Set("luser", before.Get("uid"))
	}
	if _, numeric := a.Group.(value.Int); numeric {
		history.Set("lgroup", before.Get("gid"))
	}
	for what, wanted := range changes.Fields() {
		if what == "user" || what == "group" || (what == "mode" && !dryRun) {
			history.Set("c"+what, wanted)
		}
	}
	return history
}

// extend adds changes to the state result that a caller has passed in, or to a new one.
func extend(ret *value.Dict, name module.Path, changes *value.Dict) *value.Dict {
	if ret.Len() == 0 {
		ret = module.Unchanged("").With("name", string(name)).Dict()
	}
	all := ret.GetDict("changes").Copy()
	all.Update(changes)
	ret.Set("changes", all)
	return ret
}

// fetched is a source as file.get_managed has left it.
type fetched struct {
	source fileops.Source
	local  string
	sum    *value.Dict
}

// content returns the source's content, or else contents, or nil if there is neither.
func (f fetched) content(ctx context.Context, env *module.Env, contents *string) (*fileops.Content, error) {
	if contents != nil {
		return fileops.Literal([]byte(*contents)), nil
	}
	if f.source.URL == "" && f.local == "" {
		return nil, nil
	}
	sum := fileops.Sum{Type: f.sum.GetStr("hash_type"), Hex: strings.ToLower(f.sum.GetStr("hsum"))}
	if f.local == "" {
		var err error
		if f.local, err = f.source.Fetch(ctx, env, sum); err != nil {
			return nil, err
		}
	}
	if !pypath.Exists(f.local) {
		return nil, module.Errorf("Source file '%s' not found", fileops.Redact(f.source.URL))
	}
	content := fileops.FileContent(f.source.URL, f.local)
	if _, _, onServer := f.source.ServerPath(); sum.Hex != "" && !onServer && !f.source.SkipVerify {
		content.Sum, content.Unverified = sum, true
	}
	return content, nil
}

type manageFileArgs struct {
	Name      module.Path `salt:"name"`
	Local     string      `salt:"sfn"`
	Ret       *value.Dict `salt:"ret"`
	Source    string      `salt:"source"`
	SourceSum *value.Dict `salt:"source_sum"`
	permsArgs
	Saltenv        string         `salt:"saltenv"`
	Backup         string         `salt:"backup"`
	MakeDirs       bool           `salt:"makedirs,default=False"`
	_              module.Ignored `salt:"template,default=None"`
	ShowChanges    bool           `salt:"show_changes,default=True"`
	Contents       *string        `salt:"contents,default=None"`
	DirMode        value.Value    `salt:"dir_mode,default=None"`
	FollowSymlinks bool           `salt:"follow_symlinks,default=True"`
	SkipVerify     bool           `salt:"skip_verify,default=False"`
	KeepMode       bool           `salt:"keep_mode,default=False"`
	fileops.Encoding
	fileops.SELinux
	VerifySSL bool               `salt:"verify_ssl,default=True"`
	UseEtag   bool               `salt:"use_etag,default=False"`
	_         module.Unsupported `salt:"signature,default=None"`
	fileops.Signers
	fileops.Tolerance
	NewFileDiff bool `salt:"new_file_diff,default=False"`
	fileops.SigBackend
	_ module.Ignored `salt:"**kwargs"`
}

// manageFile is the writing half of the file.managed state: it gives a file the content of a source or of contents,
// and an owner and a mode, and returns a state result.
func manageFile(ctx context.Context, env *module.Env, a manageFileArgs) (value.Value, error) {
	defer removeRendered(a.Local)
	source := fileops.Source{URL: a.Source, Saltenv: a.Saltenv, SkipVerify: a.SkipVerify, Insecure: !a.VerifySSL, UseEtag: a.UseEtag}
	file := fileops.Managed{
		Name: string(a.Name), Perms: a.perms(a.FollowSymlinks), Tolerance: a.Tolerance, MakeDirs: a.MakeDirs,
		DirMode: fileops.ModeOf(a.DirMode), Backup: a.Backup, ShowChanges: a.ShowChanges, NewFileDiff: a.NewFileDiff,
	}
	if a.KeepMode && a.Source != "" {
		file.Mode = source.Mode(ctx, env)
	}
	var err error
	if a.Contents != nil {
		file.Content, err = a.Encode(*a.Contents)
	} else {
		file.Content, err = fetched{source, a.Local, a.SourceSum}.content(ctx, env, nil)
	}
	var result module.Result
	switch {
	case err != nil:
		result = module.Failed(err.Error())
	case env.Test:
		result = file.Preview(ctx, env)
	default:
		result = file.Apply(ctx, env)
	}
	ret := extend(a.Ret, a.Name, result.Changes)
	ret.Update(result.WithChanges(ret.GetDict("changes")).With("name", ret.Get("name")).Dict())
	return ret, nil
}
