package filestate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/output"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type patchArgs struct {
	Name           module.Path `salt:"name"`
	Source         value.Value `salt:"source,default=None"`
	SourceHash     string      `salt:"source_hash,default=None"`
	SourceHashName string      `salt:"source_hash_name,default=None"`
	SkipVerify     bool        `salt:"skip_verify,default=False"`
	Template       string      `salt:"template,default=None"`
	Context        *value.Dict `salt:"context,default=None"`
	Defaults       *value.Dict `salt:"defaults,default=None"`
	Options        string      `salt:"options,default=''"`
	RejectFile     string      `salt:"reject_file,default=None"`
	Strip          *int        `salt:"strip,default=None"`
	Saltenv        string      `salt:"saltenv,default=None"`
	Others         *value.Dict `salt:"**kwargs"`
}

// patch has patch(1) apply a patch to a file or a folder, unless it has been applied. If any hunk would fail,
// nothing is changed.
func patch(ctx context.Context, env *module.Env, a patchArgs) (module.Result, error) {
	result, err := a.run(ctx, env)
	if err != nil {
		result = module.Failed(fileops.ErrorText(err))
	}
	for _, old := range []string{"hash", "dry_run_first"} {
		result = warned(result, a.Others.Has(old), "The '"+old+"' argument is no longer used and has been ignored.")
	}
	return result, nil
}

func (a *patchArgs) run(ctx context.Context, env *module.Env) (module.Result, error) {
	options, badOptions := a.options()
	if err := cmp.Or(a.checkPaths(), badOptions); err != nil {
		return module.Result{}, err
	}
	work, err := os.MkdirTemp("", fileops.TempPrefix)
	if err != nil {
		return module.Result{}, err
	}
	defer os.RemoveAll(work)
	p := patching{
		ctx: ctx, env: env, name: string(a.Name), options: options,
		patch: filepath.Join(work, "patch"), output: filepath.Join(work, "output"), rejects: cmp.Or(a.RejectFile, filepath.Join(work, "rejects")),
	}
	if a.Strip != nil && pypath.IsDir(p.name) {
		p.strip = []string{"-p" + strconv.Itoa(*a.Strip)}
	}
	if err := a.fetch(ctx, env, p.patch); err != nil {
		return module.Result{}, err
	}
	return p.apply(a.RejectFile != "")
}

func (a *patchArgs) checkPaths() error {
	switch name := string(a.Name); {
	case host.Which("patch") == "":
		return errors.New("patch executable not found on minion")
	case name == "":
		return errors.New("A file/directory to be patched is required")
	case !filepath.IsAbs(name):
		return fmt.Errorf("%s is not an absolute path", name)
	case !pypath.Exists(name):
		return fmt.Errorf("%s does not exist", name)
	case a.RejectFile != "" && !filepath.IsAbs(a.RejectFile):
		return fmt.Errorf("'%s' is not an absolute path", a.RejectFile)
	case a.RejectFile != "" && !pypath.IsDir(pypath.Dir(a.RejectFile)):
		return fmt.Errorf("Parent directory for reject_file '%s' either does not exist, or is not a directory", a.RejectFile)
	}
	return nil
}

// options returns those that go to patch(1) as they are. It moves -p into Strip, and refuses those that the state needs.
func (a *patchArgs) options() (kept []string, err error) {
	words, err := host.SplitWords(a.Options)
	var forbidden []string
	for i := 0; i < len(words); i++ {
		word, flag := words[i], "-strip"
		level, strips := strings.CutPrefix(word, "--strip=")
		if word == "--strip" {
			i++
			level, strips = strings.Join(words[i:min(i+1, len(words))], ""), true
		} else if strings.HasPrefix(word, "-p") {
			level, strips, flag = word[2:], true, "-p"
		}
		reserved := func(prefix string) bool { return strings.HasPrefix(word, prefix) }
		switch number, err := strconv.Atoi(level); {
		case strips && err != nil:
			return nil, fmt.Errorf("Invalid format for '%s' CLI option. Consider using the 'strip' option for this state.", flag)
		case strips:
			a.Strip = &number
		case slices.ContainsFunc([]string{"-N", "--forward", "-r", "--reject-file", "-o", "--output"}, reserved):
			forbidden = append(forbidden, word)
		default:
			kept = append(kept, word)
		}
	}
	if forbidden != nil {
		return nil, errors.New("The following CLI options are not allowed: " + strings.Join(forbidden, ", "))
	}
	return kept, err
}

func (a *patchArgs) fetch(ctx context.Context, env *module.Env, path string) error {
	saltenv := cmp.Or(a.Saltenv, env.DefaultSaltenv())
	source, err := fileops.Source{Hash: a.SourceHash, HashName: a.SourceHashName, Saltenv: saltenv, SkipVerify: a.SkipVerify}.Choose(ctx, env, a.Source)
	if err != nil {
		return err
	}
	file := fileops.Managed{Name: path}
	template := fileops.Template{Engine: a.Template, Context: a.Context, Defaults: a.Defaults, Saltenv: saltenv}
	if err := file.Load(ctx, env, source, template, nil); err != nil {
		return fmt.Errorf("Unable to manage file: %w", err)
	}
	if err := file.Content.Verify(source.URL); err != nil {
		return err
	}
	return file.Content.Write(path, host.WriteOptions{NoSync: true})
}

// patching is one run of file.patch, with its files.
type patching struct {
	ctx                          context.Context
	env                          *module.Env
	name, patch, output, rejects string
	options, strip               []string
}

func (p patching) call(patch string, dryRun bool, options ...string) (*value.Dict, error) {
	ret, err := p.env.Call(p.ctx, "file.patch", p.name, patch, module.Kw("options", slices.Concat(p.options, options), "dry_run", dryRun))
	out, _ := ret.(*value.Dict)
	return out, err
}

func (p patching) apply(keepsRejects bool) (module.Result, error) {
	trial, err := p.call(p.patch, false, append([]string{"-N", "-r", p.rejects, "-o", p.output}, p.strip...)...)
	switch {
	case err != nil:
		return module.Result{}, err
	case trial.GetBool("retcode"):
		return p.explain(trial, keepsRejects)
	case p.env.Test:
		return module.Pending("The patch would be applied", trial), nil
	}
	out, err := p.call(p.patch, false, p.strip...)
	if out.GetBool("retcode") {
		return module.Failed("Failed to apply patch").WithChanges(out), nil
	}
	return module.Changed("Patch successfully applied", out), err
}

// explain tells a patch that is in place, whose rejected hunks all apply in reverse, from one that does not fit.
func (p patching) explain(trial *value.Dict, keepsRejects bool) (module.Result, error) {
	const seriousTrouble = value.Int(2)
	info, err := os.Stat(p.rejects)
	if err != nil || info.Size() == 0 || (trial.Get("retcode") == seriousTrouble && trial.GetBool("stderr")) {
		return module.Failed(cmp.Or(trial.GetStr("stderr"), trial.GetStr("stdout"))), nil
	}
	reversed, err := p.call(p.rejects, true, "-R", "-f")
	if err != nil || !reversed.GetBool("retcode") {
		return module.Unchanged("Patch was already applied"), err
	}
	comment := "Patch would not apply cleanly, no changes made. Results of dry-run are below."
	if !keepsRejects {
		comment += " Run state again using the reject_file option to save rejects to a persistent file."
	}
	const indent = "\n              "
	return module.Failed(comment + "\n" + indent + strings.ReplaceAll(output.Nested(trial), "\n", indent)), nil
}
