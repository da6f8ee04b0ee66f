package localemod

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

const localeGen = "/etc/locale.gen"

type genArgs struct {
	localeArgs
	_       module.Ignored `salt:"**kwargs"`
	Verbose bool           `salt:"verbose,default=False"`
}

// genLocale compiles a locale and reports whether that worked. With verbose it returns the tool's whole output.
func genLocale(ctx context.Context, env *module.Env, a genArgs) (value.Value, error) {
	if err := systool.OneLine(a.Locale); err != nil {
		return nil, err
	}
	name, distribution := parseName(a.Locale), env.Grains.GetStr("os")
	name.charmap = cmp.Or(name.charmap, name.codeset)
	if known, err := isDefined(name, distribution); !known {
		env.Log.Error("This system has no definition of the locale", "locale", name.String())
		return value.Bool(false), err
	}
	if _, err := os.Stat(localeGen); err == nil && name.charmap != "" {
		if _, err := systool.Edit(localeGen, func(text string) string { return withLocale(text, name.String()) }); err != nil {
			return nil, err
		}
	}

	var argv []string
	switch {
	case host.Which("locale-gen") != "" && distribution == "Ubuntu":
		argv = []string{"locale-gen", name.normal()}
	case host.Which("locale-gen") != "":
		argv = []string{"locale-gen", name.String()}
	case host.Which("localedef") != "":
		argv = []string{"localedef", "--force", "-i", name.source(), "-f", name.codeset, name.source() + "." + name.codeset, "--quiet"}
		if a.Verbose {
			argv[len(argv)-1] = "--verbose"
		}
	default:
		return nil, module.Errorf(`Command "locale-gen" or "localedef" was not found on this system.`)
	}
	out, err := systool.CallDict(ctx, env, "cmd.run_all", argv, module.Kw("python_shell", false))
	if a.Verbose {
		return out, err
	}
	return value.Bool(!out.GetBool("retcode")), err
}

func isDefined(name localeName, distribution string) (bool, error) {
	if distribution == "Debian" {
		supported, err := os.ReadFile("/usr/share/i18n/SUPPORTED")
		if err != nil {
			return false, module.Errorf("Locale %q is not available: %s", name, module.OSErrorText(err))
		}
		return slices.Contains(strings.Split(string(supported), "\n"), name.String()), nil
	}
	sources, err := os.ReadDir("/usr/share/i18n/locales")
	if err != nil {
		return false, module.Errorf("Locale %q is not available.", name)
	}
	return slices.ContainsFunc(sources, func(entry os.DirEntry) bool { return entry.Name() == name.source() }), nil
}

// withLocale switches on an entry of locale.gen.
func withLocale(text, entry string) string {
	found := false
	text = systool.MapLines(text, func(line string) string {
		if found || strings.Trim(line, "# \t") != entry {
			return line
		}
		found = true
		return entry
	})
	if found {
		return text
	}
	return textedit.Append(text, entry)
}
