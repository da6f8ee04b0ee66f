package filemod

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

type sourceListArgs struct {
	Source  value.Value `salt:"source"`
	Hash    value.Value `salt:"source_hash"`
	Saltenv string      `salt:"saltenv"`
}

// sourceList returns the first of a list of sources that exists, and its hash.
func sourceList(ctx context.Context, env *module.Env, a sourceListArgs) (value.Value, error) {
	if _, isList := value.Items(a.Source); !isList {
		return value.Tuple{a.Source, a.Hash}, nil
	}
	chosen, err := fileops.Source{Saltenv: a.Saltenv}.Choose(ctx, env, a.Source)
	if chosen.Hash != "" {
		a.Hash = value.Str(chosen.Hash)
	}
	return value.Tuple{value.Str(chosen.URL), a.Hash}, err
}

type applyTemplateArgs struct {
	Contents string      `salt:"contents"`
	Template string      `salt:"template"`
	Context  *value.Dict `salt:"context"`
	Defaults *value.Dict `salt:"defaults"`
	Saltenv  string      `salt:"saltenv"`
}

// applyTemplateOnContents renders a text as a template.
func applyTemplateOnContents(ctx context.Context, env *module.Env, a applyTemplateArgs) (value.Value, error) {
	template := fileops.Template{Engine: a.Template, Context: a.Context, Defaults: a.Defaults, Saltenv: a.Saltenv}
	if err := template.Check(); err != nil {
		return report(false, "%s", err), nil
	}
	rendered, err := template.Render(ctx, env, fileops.Literal([]byte(a.Contents)), nil)
	if err != nil {
		return nil, err
	}
	return value.Str(rendered.Text()), nil
}

type sourceArgs struct {
	Source   value.Value `salt:"source"`
	Hash     value.Value `salt:"source_hash"`
	HashName string      `salt:"source_hash_name"`
}

func (a sourceArgs) choose(ctx context.Context, env *module.Env, source fileops.Source) (fileops.Source, error) {
	if source.HashName = a.HashName; value.Truth(a.Hash) {
		source.Hash = value.String(a.Hash)
	}
	return source.Choose(ctx, env, a.Source)
}

type getManagedArgs struct {
	Name     string `salt:"name"`
	Template string `salt:"template"`
	sourceArgs
	permsArgs
	Saltenv    string      `salt:"saltenv"`
	Context    *value.Dict `salt:"context"`
	Defaults   *value.Dict `salt:"defaults"`
	SkipVerify bool        `salt:"skip_verify,default=False"`
	VerifySSL  bool        `salt:"verify_ssl,default=True"`
	UseEtag    bool        `salt:"use_etag,default=False"`
	fileops.Signers
	fileops.Tolerance
	fileops.SigBackend
	Vars *value.Dict `salt:"**kwargs"`
}

// getManaged fetches and renders a source for file.manage_file. It returns the local file, its digest,
// and a comment that is empty unless it failed.
func getManaged(ctx context.Context, env *module.Env, a getManagedArgs) (value.Value, error) {
	source, err := a.choose(ctx, env, fileops.Source{Saltenv: a.Saltenv, SkipVerify: a.SkipVerify, Insecure: !a.VerifySSL, UseEtag: a.UseEtag})
	if err != nil || source.URL == "" {
		return value.Tuple{value.Str(""), value.NewDict(), value.Str("")}, err
	}
	file := fileops.Managed{Name: a.Name, Perms: a.perms(true)}
	template := fileops.Template{Engine: a.Template, Context: a.Context, Defaults: a.Defaults, Saltenv: a.Saltenv}
	if err := file.Load(ctx, env, source, template, a.Vars); err != nil {
		return value.Tuple{value.Str(""), value.NewDict(), value.Str(err.Error())}, nil
	}
	path, sum := "", file.Content.Sum
	if _, _, onServer := source.ServerPath(); a.Template != "" {
		path, err = file.Content.WriteTemp("", "", host.WriteOptions{})
	} else if !onServer {
		path, err = file.Content.Path()
	}
	if err == nil && sum.Hex == "" {
		sum, err = file.Content.Digest("sha256")
	}
	return value.Tuple{value.Str(path), sum.Dict(), value.Str("")}, err
}

// removeRendered removes a file if getManaged made it.
func removeRendered(path string) {
	if strings.HasPrefix(path, filepath.Join(os.TempDir(), fileops.TempPrefix)) {
		_ = os.Remove(path)
	}
}

type getDiffArgs struct {
	File1         string `salt:"file1"`
	File2         string `salt:"file2"`
	Saltenv       string `salt:"saltenv,default=base"`
	ShowFilenames bool   `salt:"show_filenames,default=True"`
	ShowChanges   bool   `salt:"show_changes,default=True"`
	Template      bool   `salt:"template,default=False"`
	Hash1         string `salt:"source_hash_file1,default=None"`
	Hash2         string `salt:"source_hash_file2,default=None"`
	fileops.Tolerance
}

// getDiff returns the unified diff of two files, each local or a URL. With an ignore_ argument it returns a pair:
// whether the files differ in more than that, and the diff.
func getDiff(ctx context.Context, env *module.Env, a getDiffArgs) (value.Value, error) {
	paths, err := a.fetch(ctx, env)
	if err != nil {
		return nil, err
	}
	before, after := fileops.FileContent("", paths[0]), fileops.FileContent("", paths[1])
	same, err := after.HeldBy(paths[0])
	if !a.ShowFilenames {
		clear(paths)
	}
	changes, matters := "", !same
	switch {
	case same || err != nil:
	case a.Template && value.Truth(fileops.Option(ctx, env, "obfuscate_templates")):
		changes = fileops.ObfuscatedDiff
	case !a.ShowChanges:
		changes = fileops.HiddenDiff
	default:
		changes, matters, err = a.Diff(before, after, paths[0], paths[1])
	}
	if a.Tolerates() {
		return value.Tuple{value.Bool(matters), value.Str(changes)}, fileops.Worded(err)
	}
	return value.Str(changes), fileops.Worded(err)
}

func (a getDiffArgs) fetch(ctx context.Context, env *module.Env) (paths []string, err error) {
	var problems []string
	for _, source := range []fileops.Source{{URL: a.File1, Hash: a.Hash1}, {URL: a.File2, Hash: a.Hash2}} {
		source.Saltenv = a.Saltenv
		var sum fileops.Sum
		if source.Hash != "" {
			sum, _ = source.Sum(ctx, env, "") // it only spares a download
		}
		path, err := source.Fetch(ctx, env, sum)
		if err != nil {
			problems = append(problems, err.Error())
		} else if path == "" && source.IsLocal() {
			return nil, module.Errorf("Failed to read %s: No such file or directory", source.LocalPath())
		} else if path == "" {
			problems = append(problems, "File "+fileops.Redact(source.URL)+" not found")
		}
		paths = append(paths, path)
	}
	if problems != nil {
		return nil, module.Errorf("Failed to cache one or more files. Additional info follows:\n\n- %s", strings.Join(problems, "\n- "))
	}
	return paths, nil
}
