package filestate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type managedArgs struct {
	Name           module.Path `salt:"name"`
	Source         value.Value `salt:"source,default=None"`
	SourceHash     string      `salt:"source_hash,default=''"`
	SourceHashName string      `salt:"source_hash_name,default=None"`
	KeepSource     bool        `salt:"keep_source,default=True"`
	ownerArgs
	Mode              value.Value `salt:"mode,default=None"`
	Attrs             *string     `salt:"attrs,default=None"`
	Template          value.Value `salt:"template,default=None"`
	MakeDirs          bool        `salt:"makedirs,default=False"`
	DirMode           value.Value `salt:"dir_mode,default=None"`
	Context           value.Value `salt:"context,default=None"`
	Replace           bool        `salt:"replace,default=True"`
	Defaults          value.Value `salt:"defaults,default=None"`
	Backup            string      `salt:"backup,default=''"`
	ShowChanges       bool        `salt:"show_changes,default=True"`
	Create            bool        `salt:"create,default=True"`
	Contents          value.Value `salt:"contents,default=None"`
	TempDir           string      `salt:"tmp_dir,default=None"`
	TempExt           string      `salt:"tmp_ext,default=''"`
	ContentsPillar    value.Value `salt:"contents_pillar,default=None"`
	ContentsGrains    value.Value `salt:"contents_grains,default=None"`
	ContentsNewline   bool        `salt:"contents_newline,default=True"`
	ContentsDelimiter string      `salt:"contents_delimiter,default=:"`
	fileops.Encoding
	AllowEmpty     bool               `salt:"allow_empty,default=True"`
	FollowSymlinks bool               `salt:"follow_symlinks,default=True"`
	CheckCmd       value.Value        `salt:"check_cmd,default=None"`
	SkipVerify     bool               `salt:"skip_verify,default=False"`
	_              module.Unsupported `salt:"selinux,default=None"`
	fileops.WindowsACL
	Inheritance *bool              `salt:"win_inheritance,default=True"`
	ResetPerms  bool               `salt:"win_perms_reset,default=False"`
	VerifySSL   bool               `salt:"verify_ssl,default=True"`
	UseEtag     bool               `salt:"use_etag,default=False"`
	_           module.Unsupported `salt:"signature,default=None"`
	fileops.Signers
	fileops.Tolerance
	NewFileDiff bool `salt:"new_file_diff,default=False"`
	fileops.SigBackend
	Vars *value.Dict `salt:"**kwargs"`
	ownerAlias
}

// managed gives a file its content, from a source or from contents and through a template if one is named,
// and its owner and mode. The content changes in one step or not at all.
func managed(ctx context.Context, env *module.Env, a managedArgs) (module.Result, error) {
	result, err := a.run(ctx, env)
	if err != nil {
		result = module.Failed(fileops.ErrorText(err))
	}
	return warned(result, a.Vars.Has("file_mode"),
		"The 'file_mode' argument will be ignored.  Please use 'mode' instead to set file permissions."), nil
}

func (a *managedArgs) run(ctx context.Context, env *module.Env) (module.Result, error) {
	file := a.file()
	template, err := a.template(env)
	if err := cmp.Or(unixOnly("mode", !value.IsNone(a.Mode)), unixOnly("attrs", a.Attrs != nil), a.checkOrigins(), err); err != nil {
		return module.Result{}, err
	}
	if file.Content, err = a.literalContent(ctx, env, template); err != nil {
		return module.Result{}, err
	}
	if !a.Create && !pypath.IsFile(file.Name) {
		return unchangedf("File %s is not present and is not set for creation", a.Name)
	}
	if err := cmp.Or(needPerms(ctx, env, file.Perms), needAbsolute(a.Name, "managed")); err != nil {
		return module.Result{}, err
	}
	if pypath.IsDir(file.Name) {
		return failedf("Specified target %s is a directory", a.Name)
	}
	hasSource := value.Truth(a.Source)
	switch {
	case (!a.Replace || (!hasSource && file.Content == nil)) && pypath.Exists(file.Name):
		return permsOnly(ctx, env, file)
	case hasSource:
		return a.fromSource(ctx, env, file, template), nil
	}
	return settle(ctx, env, file), nil
}

func (a *managedArgs) file() *fileops.Managed {
	file := &fileops.Managed{
		Name:      string(a.Name),
		Perms:     fileops.Perms{Owner: a.owner(a.ownerAlias), Attrs: a.Attrs, FollowSymlinks: a.FollowSymlinks},
		Tolerance: a.Tolerance, MakeDirs: a.MakeDirs, DirMode: fileops.ModeOf(a.DirMode), Backup: a.Backup,
		Check:       fileops.CheckCommand{Command: a.CheckCmd, TempDir: a.TempDir, TempExt: a.TempExt},
		ShowChanges: a.ShowChanges, NewFileDiff: a.NewFileDiff,
	}
	file.ACL = fileops.ACL{WindowsACL: a.WindowsACL, Inheritance: a.Inheritance, Reset: a.ResetPerms}
	if !isKeep(a.Mode) {
		file.Mode = fileops.ModeOf(a.Mode)
	}
	return file
}

func (a *managedArgs) template(env *module.Env) (fileops.Template, error) {
	template := fileops.Template{Saltenv: env.DefaultSaltenv()}
	if value.Truth(a.Template) {
		template.Engine = value.String(a.Template)
	}
	var isDict bool
	if template.Context, isDict = a.Context.(*value.Dict); !isDict && !value.IsNone(a.Context) {
		return template, errors.New("Context must be formed as a dict")
	}
	if template.Defaults, isDict = a.Defaults.(*value.Dict); !isDict && value.Truth(a.Defaults) {
		return template, errors.New("Defaults must be formed as a dict")
	}
	if gathered := accumulatorsOf(env).chunksFor(string(a.Name)); gathered.Len() > 0 {
		template.Context = template.Context.Copy()
		template.Context.Set("accumulator", gathered)
	}
	return template, nil
}

func (a *managedArgs) fromSource(ctx context.Context, env *module.Env, file *fileops.Managed, template fileops.Template) module.Result {
	source, err := fileops.Source{
		Hash: a.SourceHash, HashName: a.SourceHashName, Saltenv: template.Saltenv,
		SkipVerify: a.SkipVerify, Insecure: !a.VerifySSL, UseEtag: a.UseEtag,
	}.Choose(ctx, env, a.Source)
	if err != nil {
		return fileops.Unmanageable(err)
	}
	if template.Engine == "" && alreadyDownloaded(ctx, env, source, file.Name) {
		result, _ := permsOnly(ctx, env, file)
		return result
	}
	if err := file.Load(ctx, env, source, template, a.Vars); err != nil {
		if env.Test {
			return module.Failed(err.Error())
		}
		return fileops.Unmanageable(err)
	}
	if isKeep(a.Mode) {
		file.Mode = source.Mode(ctx, env)
	}
	result := settle(ctx, env, file)
	if !a.KeepSource && !env.Test {
		if _, err := source.Forget(env); err != nil {
			env.Log.Warn("Could not remove the cached source", "error", err)
		}
	}
	return result
}

// alreadyDownloaded reports whether the file has the source_hash of a remote source, which then need not be asked.
func alreadyDownloaded(ctx context.Context, env *module.Env, source fileops.Source, name string) bool {
	if !source.IsRemote() || source.Hash == "" || source.SkipVerify || !pypath.IsFile(name) {
		return false
	}
	sum, err := source.Sum(ctx, env, name)
	return err == nil && sum.Matches(name)
}

func settle(ctx context.Context, env *module.Env, file *fileops.Managed) module.Result {
	if env.Test {
		return file.Preview(ctx, env)
	}
	return file.Apply(ctx, env)
}

// permsOnly manages a file whose content is to stay.
func permsOnly(ctx context.Context, env *module.Env, file *fileops.Managed) (module.Result, error) {
	changes, err := file.Enforce(ctx, env, file.Name)
	switch {
	case err != nil:
		return module.Failed(err.Error()).WithChanges(changes), nil
	case !env.Test && changes.Len() == 0:
		return unchangedf("File %s exists with proper permissions. No changes made.", file.Name)
	case !env.Test:
		return module.Changed("", changes), nil
	case changes.Len() == 0:
		return unchangedf("File %s not updated", file.Name)
	}
	comment := fmt.Sprintf("File %s not updated", file.Name)
	if info, err := os.Stat(file.Name); err == nil && changes.Has("mode") {
		comment = fmt.Sprintf("File %s will be updated with permissions %s from its current state of %s",
			file.Name, file.Mode, fileops.ModeFrom(info.Mode()))
	}
	return module.Pending(comment, changes), nil
}

type checkCmdArgs struct {
	Command  string      `salt:"cmd"`
	Filename string      `salt:"filename"`
	Options  *value.Dict `salt:"**check_cmd_opts"`
}

// modRunCheckCmd runs a check_cmd on a file, and returns True or the failed result. Its presence tells the state
// engine that the states here which take check_cmd run it themselves, before they write.
func modRunCheckCmd(ctx context.Context, env *module.Env, a checkCmdArgs) (value.Value, error) {
	refusal := fileops.RunCheck(ctx, env, a.Command, a.Filename, module.Kwargs{Dict: a.Options})
	if refusal == nil {
		return value.True, nil
	}
	return value.DictOf("comment", refusal.Comment, "skip_watch", true, "result", false), nil
}
