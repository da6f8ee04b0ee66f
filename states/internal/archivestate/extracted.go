// Package archivestate is Salt's archive state module.
package archivestate

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/archive"
	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{module.DefState("extracted", extracted)}
}

type extractedArgs struct {
	Name                string             `salt:"name"`
	Source              value.Value        `salt:"source"`
	SourceHash          string             `salt:"source_hash,default=None"`
	SourceHashName      string             `salt:"source_hash_name,default=None"`
	SourceHashUpdate    bool               `salt:"source_hash_update,default=False"`
	SkipFilesListVerify bool               `salt:"skip_files_list_verify,default=False"`
	SkipVerify          bool               `salt:"skip_verify,default=False"`
	Password            string             `salt:"password,default=None"`
	Options             *string            `salt:"options,default=None"`
	ListOptions         string             `salt:"list_options,default=None"`
	Force               bool               `salt:"force,default=False"`
	Overwrite           bool               `salt:"overwrite,default=False"`
	Clean               bool               `salt:"clean,default=False"`
	CleanParent         bool               `salt:"clean_parent,default=False"`
	User                value.Value        `salt:"user,default=None"`
	Group               value.Value        `salt:"group,default=None"`
	IfMissing           string             `salt:"if_missing,default=None"`
	TrimOutput          value.Value        `salt:"trim_output,default=False"`
	UseCmdUnzip         *bool              `salt:"use_cmd_unzip,default=None"`
	ExtractPerms        bool               `salt:"extract_perms,default=True"`
	EnforceToplevel     bool               `salt:"enforce_toplevel,default=True"`
	EnforceOwnershipOn  string             `salt:"enforce_ownership_on,default=None"`
	ArchiveFormat       string             `salt:"archive_format,default=None"`
	UseEtag             bool               `salt:"use_etag,default=False"`
	_                   module.Unsupported `salt:"signature,default=None"`
	fileops.Signers
	fileops.SigBackend
	_          module.Ignored `salt:"**kwargs"`
	KeepSource *bool          `salt:"keep_source,default=None"`
	Keep       *bool          `salt:"keep,default=None"`
	Excludes   value.Value    `salt:"excludes,default=None"`
}

// extraction is one run of the state. Its Name ends in a slash.
type extraction struct {
	extractedArgs
	env     *module.Env
	source  fileops.Source
	sum     fileops.Sum
	owner   host.Ownership
	file    archive.Archive
	listing archive.Listing
	trim    int

	changes  *value.Dict
	warnings []string
}

// extracted unpacks a tar or zip archive into a folder, unless all of its members are already there. It refuses an
// archive that would write outside the folder.
func extracted(ctx context.Context, env *module.Env, a extractedArgs) (module.Result, error) {
	e := &extraction{extractedArgs: a, env: env, changes: value.NewDict()}
	result, err := e.run(ctx)
	if err != nil {
		result = module.Failed(module.OSErrorText(err))
	}
	if result.Changes == nil {
		result.Changes = e.changes
	}
	if len(e.warnings) > 0 {
		result = result.With("warnings", e.warnings)
	}
	return result, nil
}

func (e *extraction) run(ctx context.Context) (module.Result, error) {
	if err := e.checkPaths(); err != nil {
		return module.Result{}, err
	}
	if e.IfMissing != "" && pypath.Exists(e.IfMissing) {
		return module.Unchanged(fmt.Sprintf("Path %s exists", e.IfMissing)), nil
	}
	if _, err := host.FollowLinks(filepath.Clean(e.Name)); err != nil {
		return module.Result{}, err
	}
	for _, step := range []func(context.Context) error{e.findOwner, e.chooseSource, e.checkOptions, e.findSum} {
		if err := step(ctx); err != nil {
			return module.Result{}, err
		}
	}
	if early, err := e.fetch(ctx); early != nil || err != nil {
		return deref(early), err
	}
	if err := e.readListing(ctx); err != nil {
		return module.Result{}, err
	}
	result, err := e.converge(ctx)
	if err != nil || e.env.Test || result.Outcome != module.Success {
		return result, err
	}
	e.recordSum()
	e.dropSource(ctx)
	return result, nil
}

func deref[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

func (e *extraction) checkPaths() error {
	if e.SkipFilesListVerify && e.SkipVerify {
		return module.Errorf(`Only one of "skip_files_list_verify" and "skip_verify" can be set to True`)
	}
	if e.KeepSource != nil && e.Keep != nil {
		e.warnings = append(e.warnings, "Both 'keep_source' and 'keep' were used. Since these both do the same thing, 'keep' was ignored.")
	}
	if !filepath.IsAbs(e.Name) {
		return module.Errorf("%s is not an absolute path", e.Name)
	}
	bare := strings.TrimRight(e.Name, string(filepath.Separator))
	e.Name = bare + string(filepath.Separator)
	within, _ := filepath.Rel(e.Name, e.EnforceOwnershipOn)
	switch {
	case pypath.IsFile(bare):
		return module.Errorf("%s exists and is not a directory", bare)
	case e.IfMissing != "" && !filepath.IsAbs(e.IfMissing):
		return module.Errorf("Value for 'if_missing' is not an absolute path")
	case e.EnforceOwnershipOn != "" && !filepath.IsAbs(e.EnforceOwnershipOn):
		return module.Errorf("Value for 'enforce_ownership_on' is not an absolute path")
	case e.EnforceOwnershipOn != "" && !filepath.IsLocal(within):
		return module.Errorf("Value for 'enforce_ownership_on' must be within %s", e.Name)
	}
	return nil
}

func (e *extraction) checkOptions(context.Context) error {
	format, hasOptions := e.file.Format, deref(e.Options) != ""
	switch {
	case format == "":
		return module.Errorf("Could not guess archive_format from the value of the 'source' argument. " +
			"Please set this archive_format to one of the following: tar, rar, zip")
	case format == archive.Rar:
		return module.Errorf("archive.extracted does not support rar archives, since it cannot check their members")
	case format != archive.Tar && format != archive.Zip:
		return module.Errorf("Invalid archive_format '%s'. Either set it to a supported value (tar, rar, zip) or remove "+
			"this argument and the archive format will be guessed based on file extension.", format)
	case format == archive.Tar && e.Password != "":
		return module.Errorf("The 'password' argument is only supported for zip archives")
	case format == archive.Zip && hasOptions && e.UseCmdUnzip != nil && !*e.UseCmdUnzip:
		return module.Errorf("'use_cmd_unzip' cannot be set to False if CLI options are being specified (via the " +
			"'options' argument). Either remove 'use_cmd_unzip', or set it to True.")
	}
	if e.TrimOutput == value.True {
		e.TrimOutput = value.Int(100)
	}
	if value.Truth(e.TrimOutput) {
		if _, err := fmt.Sscan(value.String(e.TrimOutput), &e.trim); err != nil || e.trim < 0 {
			return module.Errorf("Invalid value for trim_output, must be True/False or an integer")
		}
		e.TrimOutput = value.Int(e.trim)
	}
	return nil
}
