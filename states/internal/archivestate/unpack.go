package archivestate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/archive"
	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

func (e *extraction) extract(ctx context.Context, reason string) (module.Result, error) {
	created := !pypath.IsDir(e.Name)
	if created {
		result, err := e.env.CallState(ctx, "file.directory", e.Name, module.Kw("user", e.User, "makedirs", true))
		if err != nil || result.Outcome != module.Success {
			return module.Failed(result.Comment), err
		}
	}
	if err := e.checkTarget(); err != nil {
		return module.Result{}, err
	}
	files, failure, err := e.unpack(ctx)
	if err != nil || failure != nil {
		return module.Failed("").WithChanges(failure), err
	}
	if !value.Truth(files) {
		return module.Failed("No files were extracted from " + e.shown()), nil
	}
	if created {
		e.changes.Set("directories_created", []string{e.Name})
	}
	e.changes.Set("extracted_files", files)
	comment := fmt.Sprintf("%s extracted to %s%s. Output was trimmed to %s number of lines", e.shown(), e.Name, reason, value.String(e.TrimOutput))
	return e.withOwnership(module.Changed(comment, e.changes)), nil
}

func (e *extraction) checkTarget() error {
	target, err := archive.OpenTarget(e.Name)
	if err != nil {
		return err
	}
	defer target.Close()
	if err := target.Check(e.listing); err != nil {
		return e.refusal(err)
	}
	return nil
}

// unpack returns the list for the changes, or the result of a tar program that failed.
func (e *extraction) unpack(ctx context.Context) (files value.Value, failure *value.Dict, err error) {
	if e.file.Format == archive.Zip {
		function, options := "archive.unzip", module.Kw("extract_perms", e.ExtractPerms)
		if deref(e.UseCmdUnzip) || deref(e.Options) != "" {
			function, options = "archive.cmd_unzip", module.Kw("options", deref(e.Options))
		}
		files, err = e.env.Call(ctx, function, e.file.Path, e.Name, e.Excludes, options,
			module.Kw("trim_output", e.TrimOutput, "password", e.Password))
		return files, nil, err
	}
	if e.Options != nil {
		return e.runTar(ctx)
	}
	var opts archive.Options
	if os.Geteuid() == 0 {
		opts.Accounts = e.env.Accounts
	}
	names, err := e.file.Extract(ctx, e.Name, opts)
	if err != nil {
		return nil, nil, module.Errorf("Failed to extract %s: %v", e.shown(), err)
	}
	return e.trimmed(names), nil, nil
}

func (e *extraction) trimmed(names []string) value.Value {
	if e.trim > 0 && len(names) > e.trim {
		names = names[:e.trim]
	}
	return value.Of(names)
}

func (e *extraction) runTar(ctx context.Context) (files value.Value, failure *value.Dict, err error) {
	if host.Which("tar") == "" {
		return nil, nil, module.Errorf("tar command not available, it might not be installed on minion")
	}
	options, err := host.SplitWords(*e.Options)
	if err != nil {
		return nil, nil, err
	}
	options = slices.DeleteFunc(options, func(word string) bool { return word == "v" || word == "-v" || word == "--verbose" })
	letters := "xv"
	if len(options) > 0 && !strings.HasPrefix(options[0], "-") {
		letters, options = letters+strings.NewReplacer("x", "", "f", "").Replace(options[0]), options[1:]
	}
	argv := slices.Concat([]string{"tar", letters}, options, []string{"-f", e.file.Path})
	ret, err := e.env.Call(ctx, "cmd.run_all", argv, module.Kw("cwd", e.Name, "python_shell", false))
	if err != nil {
		return nil, nil, err
	}
	result, _ := ret.(*value.Dict)
	switch {
	case result.GetBool("retcode"):
		return nil, result, nil
	case result.GetStr("stdout") == "":
		return value.Str("no tar output so far"), nil, nil
	}
	return e.trimmed(textedit.BareLines(result.GetStr("stdout"))), nil, nil
}

func (e *extraction) findOwner(ctx context.Context) error {
	if fileops.OnWindows && (fileops.Given(e.User) || fileops.Given(e.Group)) {
		return module.Errorf("User/group ownership cannot be enforced on Windows minions")
	}
	var known bool
	if e.owner.UID, known = fileops.UID(ctx, e.env, e.User); !known {
		return module.Errorf("User %s does not exist", value.String(e.User))
	}
	if e.owner.GID, known = fileops.GID(ctx, e.env, e.Group); !known {
		return module.Errorf("Group %s does not exist", value.String(e.Group))
	}
	return nil
}

// ownedPaths returns the trees that user and group apply to.
func (e *extraction) ownedPaths() (paths []string) {
	switch {
	case e.owner == host.Ownership{UID: -1, GID: -1}:
	case e.EnforceOwnershipOn != "":
		paths = append(paths, e.EnforceOwnershipOn)
	default:
		for _, name := range e.listing.TopLevel().All() {
			paths = append(paths, e.Name+name)
		}
	}
	return paths
}

// withOwnership enforces user and group, without following links, and adds the outcome to a result.
func (e *extraction) withOwnership(result module.Result) module.Result {
	var missing, failed []string
	for _, path := range e.ownedPaths() {
		root := filepath.Clean(path)
		if root == filepath.Clean(e.Name) {
			root = pypath.Real(root)
		}
		switch {
		case !pypath.Lexists(root):
			missing = append(missing, path)
		case e.owns(root):
		case !e.env.Test && fileops.ChownTree(root, e.owner) != nil:
			failed = append(failed, path)
		default:
			e.changes.Set("updated ownership", true)
		}
	}
	if e.env.Test {
		if e.changes.Len() > 0 {
			return module.Pending(result.Comment+". Ownership would be updated on one or more files/directories.", e.changes)
		}
		return result
	}
	const preamble = "\n\nWhile trying to enforce user/group ownership, "
	if len(missing) > 0 {
		result.Comment += preamble + "the following paths were missing:\n" + bullets(missing)
	}
	if len(failed) > 0 {
		result.Comment += preamble + "Salt was unable to change ownership on the following paths:\n" + bullets(failed)
	}
	if len(failed) > 0 || len(missing) > 0 && e.IfMissing == "" {
		result.Outcome = module.Failure
	}
	return result
}

// owns reports whether all of a tree has the wanted owner.
func (e *extraction) owns(root string) bool {
	return filepath.Walk(root, func(_ string, info os.FileInfo, err error) error {
		if err != nil {
			return err
		}
		has := host.OwnerOf(info)
		if e.owner.UID != -1 && has.UID != e.owner.UID || e.owner.GID != -1 && has.GID != e.owner.GID {
			return os.ErrInvalid
		}
		return nil
	}) == nil
}
