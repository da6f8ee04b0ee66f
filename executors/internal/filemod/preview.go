package filemod

import (
	"context"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/value"
)

type checkFileMetaArgs struct {
	Name      module.Path `salt:"name"`
	Local     string      `salt:"sfn"`
	Source    string      `salt:"source"`
	SourceSum *value.Dict `salt:"source_sum"`
	permsArgs
	Saltenv  string  `salt:"saltenv"`
	Contents *string `salt:"contents,default=None"`
	comparingArgs
}

type comparingArgs struct {
	fileops.SELinux
	VerifySSL      bool `salt:"verify_ssl,default=True"`
	FollowSymlinks bool `salt:"follow_symlinks,default=False"`
	fileops.Tolerance
	NewFileDiff bool `salt:"new_file_diff,default=False"`
}

// changes returns what file lacks, or with a tolerance a pair: whether that matters, and what it lacks.
func (a comparingArgs) changes(ctx context.Context, env *module.Env, file fileops.Managed) (value.Value, error) {
	file.Tolerance, file.NewFileDiff, file.ShowChanges = a.Tolerance, a.NewFileDiff, true
	plan, err := file.Plan(ctx, env)
	if a.Tolerates() {
		return value.Tuple{value.Bool(plan.Matters), plan.Changes}, err
	}
	return plan.Changes, err
}

// checkFileMeta returns the changes that file.manage_file would make.
func checkFileMeta(ctx context.Context, env *module.Env, a checkFileMetaArgs) (value.Value, error) {
	source := fileops.Source{URL: a.Source, Saltenv: a.Saltenv, Insecure: !a.VerifySSL}
	content, err := fetched{source, a.Local, a.SourceSum}.content(ctx, env, a.Contents)
	if err != nil {
		return nil, err
	}
	return a.changes(ctx, env, fileops.Managed{Name: string(a.Name), Content: content, Perms: a.perms(a.FollowSymlinks)})
}

type wantedArgs struct {
	Name module.Path `salt:"name"`
	sourceArgs
	permsArgs
	Template   string      `salt:"template"`
	Context    *value.Dict `salt:"context"`
	Defaults   *value.Dict `salt:"defaults"`
	Saltenv    string      `salt:"saltenv"`
	Contents   *string     `salt:"contents,default=None"`
	SkipVerify bool        `salt:"skip_verify,default=False"`
}

type checkChangesArgs struct {
	wantedArgs
	KeepMode bool `salt:"keep_mode,default=False"`
	comparingArgs
	Vars *value.Dict `salt:"**kwargs"`
}

// checkManagedChanges returns the changes that the file.managed state would make, or False and the reason why
// it would fail.
func checkManagedChanges(ctx context.Context, env *module.Env, a checkChangesArgs) (value.Value, error) {
	source, err := a.choose(ctx, env, fileops.Source{Saltenv: a.Saltenv, SkipVerify: a.SkipVerify, Insecure: !a.VerifySSL})
	if err != nil {
		return nil, err
	}
	file := fileops.Managed{Name: string(a.Name), Perms: a.perms(a.FollowSymlinks)}
	if a.Contents != nil {
		file.Content = fileops.Literal([]byte(*a.Contents))
	} else if source.URL != "" {
		template := fileops.Template{Engine: a.Template, Context: a.Context, Defaults: a.Defaults, Saltenv: a.Saltenv}
		if err := file.Load(ctx, env, source, template, a.Vars); err != nil {
			return value.Tuple{value.False, value.Str(err.Error())}, nil
		}
		if a.KeepMode {
			file.Mode = source.Mode(ctx, env)
		}
	}
	return a.changes(ctx, env, file)
}

type checkManagedArgs struct {
	wantedArgs
	fileops.SELinux
	FollowSymlinks bool        `salt:"follow_symlinks,default=False"`
	Vars           *value.Dict `salt:"**kwargs"`
}

// checkManaged returns the result and the comment that a dry run of the file.managed state would have.
func checkManaged(ctx context.Context, env *module.Env, a checkManagedArgs) (value.Value, error) {
	outcome, err := checkManagedChanges(ctx, env, checkChangesArgs{
		wantedArgs: a.wantedArgs, comparingArgs: comparingArgs{VerifySSL: true, FollowSymlinks: a.FollowSymlinks}, Vars: a.Vars,
	})
	changes, compared := outcome.(*value.Dict)
	if !compared || err != nil {
		return outcome, err
	}
	if changes.Len() == 0 {
		return value.Tuple{value.True, value.Str("The file " + a.Name + " is in the correct state")}, nil
	}
	comment := "The following values are set to be changed:\n"
	for what, wanted := range changes.Fields() {
		comment += what + ": " + value.String(wanted) + "\n"
	}
	return value.Tuple{value.None, value.Str(comment)}, nil
}
