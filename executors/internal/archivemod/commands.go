package archivemod

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type running struct {
	Template string `salt:"template,default=None"`
	Runas    string `salt:"runas,default=None"`
}

func need(program string) error {
	if host.Which(program) == "" {
		return module.CommandNotFoundf("The '%s' binary was not found in $PATH.", program)
	}
	return nil
}

// lines runs a program and returns what it printed, whether or not it failed.
func (r running) lines(ctx context.Context, env *module.Env, cwd string, argv ...string) (value.Value, error) {
	if err := need(argv[0]); err != nil {
		return nil, err
	}
	out, err := env.Call(ctx, "cmd.run", argv, r.keywords(), module.Kw("cwd", value.StrOrNone(cwd)))
	if err != nil {
		return nil, err
	}
	return value.Of(textedit.BareLines(value.String(out))), nil
}

func (r running) keywords() module.Kwargs {
	return module.Kw("template", value.StrOrNone(r.Template), "runas", value.StrOrNone(r.Runas), "python_shell", false)
}

func expand(sources []string) (paths []string) {
	for _, source := range sources {
		if glob.HasMagic(source) {
			paths = append(paths, glob.Expand(source)...)
		} else {
			paths = append(paths, source)
		}
	}
	return paths
}

// trimmed keeps as many names as trim_output says; True means 100.
func trimmed(names []string, trim value.Value) value.Value {
	count, limited := value.AsInt(trim)
	if on, isBool := trim.(value.Bool); isBool {
		count, limited = 100, bool(on)
	}
	if limited && count >= 0 && int64(len(names)) > count {
		names = append(names[:count], fmt.Sprintf("List trimmed after %d files.", count))
	}
	return value.Of(names)
}

type tarArgs struct {
	Options string      `salt:"options"`
	Tarfile string      `salt:"tarfile"`
	Sources value.Value `salt:"sources,default=None"`
	Dest    string      `salt:"dest,default=None"`
	Cwd     string      `salt:"cwd,default=None"`
	running
}

// tar runs the tar program with the given options, and returns its output as lines.
func tar(ctx context.Context, env *module.Env, a tarArgs) (value.Value, error) {
	if a.Options == "" {
		return nil, module.Invalidf("Tar options can not be empty")
	}
	argv := slices.Concat([]string{"tar"}, strings.Fields(a.Options), []string{a.Tarfile})
	if a.Dest != "" {
		argv = append(argv, "-C", a.Dest)
	}
	return a.lines(ctx, env, a.Cwd, append(argv, expand(value.CommaSeparated(a.Sources))...)...)
}

type gzipArgs struct {
	Sourcefile string `salt:"sourcefile"`
	running
	Options []string `salt:"options,default=None"`
}

// gzip compresses a file with the gzip program, and returns its output as lines.
func gzip(ctx context.Context, env *module.Env, a gzipArgs) (value.Value, error) {
	return a.lines(ctx, env, "", slices.Concat([]string{"gzip"}, a.Options, []string{a.Sourcefile})...)
}

type gunzipArgs struct {
	Gzipfile string `salt:"gzipfile"`
	running
	Options []string `salt:"options,default=None"`
}

// gunzip decompresses a file with the gunzip program, and returns its output as lines.
func gunzip(ctx context.Context, env *module.Env, a gunzipArgs) (value.Value, error) {
	return a.lines(ctx, env, "", slices.Concat([]string{"gunzip"}, a.Options, []string{a.Gzipfile})...)
}

type packing struct {
	Sources  value.Value `salt:"sources"`
	Template string      `salt:"template,default=None"`
	Cwd      string      `salt:"cwd,default=None"`
	Runas    string      `salt:"runas,default=None"`
}

func (p packing) pack(ctx context.Context, env *module.Env, argv ...string) (value.Value, error) {
	return running{p.Template, p.Runas}.lines(ctx, env, p.Cwd, append(argv, expand(value.CommaSeparated(p.Sources))...)...)
}

type cmdZipArgs struct {
	ZipFile string `salt:"zip_file"`
	packing
}

// cmdZip packs files and folders with the zip program, and returns its output as lines.
func cmdZip(ctx context.Context, env *module.Env, a cmdZipArgs) (value.Value, error) {
	return a.pack(ctx, env, "zip", "-r", a.ZipFile)
}

type rarArgs struct {
	Rarfile string `salt:"rarfile"`
	packing
}

// rar packs files and folders with the rar program, and returns its output as lines.
func rar(ctx context.Context, env *module.Env, a rarArgs) (value.Value, error) {
	return a.pack(ctx, env, "rar", "a", "-idp", a.Rarfile)
}

type unrarArgs struct {
	Rarfile  string      `salt:"rarfile"`
	Dest     string      `salt:"dest"`
	Excludes value.Value `salt:"excludes,default=None"`
	running
	TrimOutput value.Value `salt:"trim_output,default=False"`
}

// unrar unpacks an archive with the unrar or rar program, and returns its output as lines.
func unrar(ctx context.Context, env *module.Env, a unrarArgs) (value.Value, error) {
	argv := []string{cmp.Or(host.Which("unrar"), "rar"), "x", "-idp", a.Rarfile}
	for _, name := range value.CommaSeparated(a.Excludes) {
		argv = append(argv, "-x"+name)
	}
	lines, err := a.lines(ctx, env, "", append(argv, a.Dest)...)
	if err != nil {
		return nil, err
	}
	return trimmed(value.Strings(lines), a.TrimOutput), nil
}

type unpacking struct {
	ZipFile  string      `salt:"zip_file"`
	Dest     string      `salt:"dest"`
	Excludes value.Value `salt:"excludes,default=None"`
	Options  string      `salt:"options,default=None"`
	running
	TrimOutput value.Value `salt:"trim_output,default=False"`
	Password   string      `salt:"password,default=None"`
}

// cmdUnzip unpacks an archive with the unzip program, and returns its output as lines. The password reaches it
// through the environment, where other users cannot see it.
func cmdUnzip(ctx context.Context, env *module.Env, a unpacking) (value.Value, error) {
	if err := need("unzip"); err != nil {
		return nil, err
	}
	options, err := host.SplitWords(a.Options)
	if err != nil {
		return nil, err
	}
	argv := slices.Concat([]string{"unzip"}, options, []string{a.ZipFile, "-d", a.Dest})
	if excludes := value.CommaSeparated(a.Excludes); len(excludes) > 0 {
		argv = slices.Concat(argv, []string{"-x"}, excludes)
	}
	extra := module.Kw("redirect_stderr", true)
	if a.Password != "" {
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(a.Password)
		extra.Dict.Set("env", value.DictOf("UNZIP", `-P "`+quoted+`"`))
		extra.Dict.Set("output_loglevel", "quiet")
	}
	ret, err := env.Call(ctx, "cmd.run_all", argv, a.keywords(), extra)
	if err != nil {
		return nil, err
	}
	result, _ := ret.(*value.Dict)
	if result.GetBool("retcode") {
		return nil, module.Errorf("%s", result.GetStr("stdout"))
	}
	return trimmed(textedit.BareLines(result.GetStr("stdout")), a.TrimOutput), nil
}
