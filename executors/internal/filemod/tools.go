package filemod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/glob"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// runAll runs a program without a shell, and returns what cmd.run_all does.
func runAll(ctx context.Context, env *module.Env, argv ...[]string) (*value.Dict, error) {
	out, err := env.Call(ctx, "cmd.run_all", slices.Concat(argv...), module.Kw("python_shell", false))
	result, _ := out.(*value.Dict)
	return result, err
}

func succeeds(ctx context.Context, env *module.Env, argv ...[]string) (bool, error) {
	out, err := runAll(ctx, env, argv...)
	return err == nil && !out.GetBool("retcode"), err
}

// wordsOf reads options that are given as a list, or as one text.
func wordsOf(options value.Value) ([]string, error) {
	if _, isList := value.Items(options); isList || value.IsNone(options) {
		return value.Strings(options), nil
	}
	return host.SplitWords(value.String(options))
}

type grepArgs struct {
	Path    module.Path   `salt:"path"`
	Pattern string        `salt:"pattern"`
	Options []value.Value `salt:"*opts"`
}

// grep runs grep(1) on the files that a shell pattern matches. Each further argument is one option.
func grep(ctx context.Context, env *module.Env, a grepArgs) (value.Value, error) {
	argv := []string{"grep"}
	for _, option := range value.Strings(value.Tuple(a.Options)) {
		words, err := host.SplitWords(option)
		if err != nil || len(words) > 1 {
			return nil, module.Invalidf("Passing multiple command line arguments in a single string is not supported, "+
				"please pass the following arguments separately: %s", option)
		}
		argv = append(argv, words...)
	}
	paths := glob.Expand(string(a.Path))
	if len(paths) == 0 {
		paths = []string{string(a.Path)}
	}
	return runAll(ctx, env, append(argv, a.Pattern), paths)
}

type patchArgs struct {
	Original  string      `salt:"originalfile"`
	PatchFile string      `salt:"patchfile"`
	Options   value.Value `salt:"options,default=''"`
	DryRun    bool        `salt:"dry_run,default=False"`
}

// patch has patch(1) apply a patch file to a file or a folder.
func patch(ctx context.Context, env *module.Env, a patchArgs) (value.Value, error) {
	program := host.Which("patch")
	if program == "" {
		return nil, module.Errorf("patch executable not found. Is the distribution's patch package installed?")
	}
	options, err := wordsOf(a.Options)
	if err != nil {
		return nil, err
	}
	unlessGiven := func(short, long, fallback string) {
		given := func(option string) bool { return strings.HasPrefix(option, short) || strings.HasPrefix(option, long) }
		if !slices.ContainsFunc(options, given) {
			options = append(options, fallback)
		}
	}
	if a.DryRun {
		options = append(options, "--dry-run")
	}
	unlessGiven("-N", "--forward", "--forward")
	unlessGiven("-r", "--reject-file", "--reject-file=-")
	target := []string{"--", a.Original}
	if pypath.IsDir(a.Original) {
		unlessGiven("-p", "--strip", "--strip=0")
		target[0] = "-d"
	}
	return runAll(ctx, env, []string{program}, options, []string{"-i", a.PatchFile}, target)
}

// lsattr returns the attributes that chattr(1) sets, for a file or for each entry of a folder.
func lsattr(ctx context.Context, _ *module.Env, a plainPathArgs) (value.Value, error) {
	if host.Which("lsattr") == "" {
		return value.None, nil
	}
	if !pypath.Exists(a.Path) {
		return nil, module.Invalidf("File or directory does not exist: %s", a.Path)
	}
	return fileops.ListAttrs(ctx, a.Path)
}

type chattrArgs struct {
	Files      []value.Value  `salt:"*files"`
	_          module.Ignored `salt:"**kwargs"`
	Operator   string         `salt:"operator,default=None"`
	Attributes string         `salt:"attributes,default=None"`
	Flags      string         `salt:"flags,default=None"`
	Version    string         `salt:"version,default=None"`
}

// chattr has chattr(1) add or remove attributes, and reports whether it could.
func chattr(ctx context.Context, env *module.Env, a chattrArgs) (value.Value, error) {
	sign, known := map[string]string{"add": "+", "remove": "-"}[a.Operator]
	if !known {
		return nil, module.Invalidf("Need an operator: 'add' or 'remove' to modify attributes.")
	}
	if a.Attributes == "" {
		return nil, module.Invalidf("Need attributes: [aAcCdDeijPsStTu]")
	}
	argv := []string{"chattr", sign + a.Attributes}
	if a.Flags != "" {
		argv = append(argv, "-"+a.Flags)
	}
	ok, err := succeeds(ctx, env, argv, option("-v", a.Version), value.Strings(value.Tuple(a.Files)))
	return value.Bool(ok), err
}

// option returns a flag with its argument, or nothing if that is empty.
func option(flag, argument string) []string {
	if argument == "" {
		return nil
	}
	return []string{flag, argument}
}

type restoreconArgs struct {
	Path      string `salt:"path"`
	Recursive bool   `salt:"recursive,default=False"`
}

// restorecon resets the SELinux context of a path to what the policy says.
func restorecon(ctx context.Context, env *module.Env, a restoreconArgs) (value.Value, error) {
	flags := "-F"
	if a.Recursive {
		flags += "R"
	}
	ok, err := succeeds(ctx, env, []string{"restorecon", flags, "--", a.Path})
	return value.Bool(ok), err
}

// getSelinuxContext returns the SELinux context of a path.
func getSelinuxContext(ctx context.Context, env *module.Env, a plainPathArgs) (value.Value, error) {
	out, err := runAll(ctx, env, []string{"stat", "-c", "%C", "--", a.Path})
	if out.GetBool("retcode") {
		return value.Str("No selinux context information is available for " + a.Path), nil
	}
	return out.Get("stdout"), err
}

type setContextArgs struct {
	Path  string             `salt:"path"`
	User  string             `salt:"user,default=None"`
	Role  string             `salt:"role,default=None"`
	Type  string             `salt:"type,default=None"`
	Range string             `salt:"range,default=None"`
	_     module.Unsupported `salt:"persist,default=False"`
}

// setSelinuxContext changes parts of a path's SELinux context, and returns the new context, or False.
func setSelinuxContext(ctx context.Context, env *module.Env, a setContextArgs) (value.Value, error) {
	parts := slices.Concat(option("-u", a.User), option("-r", a.Role), option("-t", a.Type), option("-l", a.Range))
	if len(parts) == 0 {
		return value.False, nil
	}
	if ok, err := succeeds(ctx, env, []string{"chcon"}, parts, []string{"--", a.Path}); !ok {
		return value.False, err
	}
	return getSelinuxContext(ctx, env, plainPathArgs{a.Path})
}
