package pipstate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pep440"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// wanted is one package of the state.
type wanted struct {
	text string
	pep440.Requirement
}

// installed makes sure that Python packages are installed in versions that meet their conditions, or runs pip on a
// requirements file or an editable source. Without bin_env it uses the host's python3.
func installed(ctx context.Context, env *module.Env, a installedArgs) (module.Result, error) {
	a.BinEnv = cmp.Or(a.BinEnv, a.PipBin)
	texts := []string{a.Name}
	if value.Truth(a.Pkgs) {
		items, isList := value.Items(a.Pkgs)
		if !isList {
			return module.Failed("pkgs argument must be formatted as a list"), nil
		}
		texts = packageTexts(items)
	}
	result, err := a.run(ctx, env, texts)
	if err != nil {
		result = module.Failedf("Error installing '%s': %v", redact(a.Name), err)
	}
	result.Comment = redact(result.Comment)
	return result.With("name", redact(strings.Join(texts, ";"))), nil
}

// packageTexts reads pkgs, whose items are requirements or map a name to its condition.
func packageTexts(items []value.Value) (texts []string) {
	for _, item := range items {
		pairs, isMapping := item.(*value.Dict)
		if !isMapping {
			texts = append(texts, value.String(item))
		}
		for name, condition := range pairs.Fields() {
			texts = append(texts, name+" "+value.String(condition))
		}
	}
	return texts
}

func (a installedArgs) run(ctx context.Context, env *module.Env, texts []string) (module.Result, error) {
	pipVersion, err := env.Call(ctx, "pip.version", a.BinEnv)
	if err != nil {
		return module.Result{}, err
	}
	if refusal := pep440.WheelOptionError(a.UseWheel, a.NoUseWheel, value.String(pipVersion)); refusal != "" {
		return module.Failed(refusal), nil
	}
	if _, known := env.Accounts.Resolve(ctx, a.User); a.User != "" && !known {
		return module.Failedf("User %s does not exist", a.User), nil
	}
	if value.Truth(a.Requirements) || value.Truth(a.Editable) {
		return a.installSources(ctx, env)
	}
	packages, mistakes := parse(texts)
	if len(mistakes) > 0 {
		return module.Failed(strings.Join(mistakes, "\n")), nil
	}
	missing, comments, err := a.survey(ctx, env, packages)
	switch {
	case err != nil:
		return module.Result{}, err
	case len(missing) == 0 && a.Upgrade:
		return module.Unchanged(comments + "All specified packages are already installed and up-to-date"), nil
	case len(missing) == 0:
		return module.Unchanged(comments + "All specified packages are already installed"), nil
	case env.Test && len(texts) > 1:
		return module.Pending("Python package(s) set to be installed:\n"+strings.Join(texts, "\n"), nil), nil
	case env.Test:
		return module.Pending("Python package "+texts[0]+" is set to be installed", nil), nil
	}
	result, err := a.installPackages(ctx, env, missing)
	result.Comment = comments + result.Comment
	return result, err
}

func parse(texts []string) (packages []wanted, mistakes []string) {
	for _, text := range texts {
		switch requirement, err := pep440.ParseRequirement(text); {
		case err == nil:
			packages = append(packages, wanted{text, requirement})
		case strings.Contains(text, "=") && !strings.Contains(text, "=="):
			mistakes = append(mistakes, "Invalid version specification in package "+text+". '=' is not supported, use '==' instead.")
		default:
			mistakes = append(mistakes, fmt.Sprintf("pip raised an exception while parsing '%s': %v", text, err))
		}
	}
	return packages, mistakes
}

// survey returns the packages that pip must be run for, and a line for each of the others.
func (a installedArgs) survey(ctx context.Context, env *module.Env, packages []wanted) (missing []wanted, comments string, err error) {
	present, err := systool.CallDict(ctx, env, "pip.list", module.Kwargs{Dict: a.Kwargs}, a.place())
	if err != nil {
		return nil, "", err
	}
	for _, pkg := range packages {
		current := present.GetStr(pkg.Name)
		good := current != "" && !a.IgnoreInstalled && !a.ForceReinstall && pkg.Allows(current)
		comment := "Python package " + pkg.text + " was already installed\n"
		if good && a.Upgrade {
			best, err := a.bestVersion(ctx, env, pkg)
			if err != nil {
				return nil, "", err
			}
			if good = best == "" || pep440.Compare(current, best) >= 0; best == "" {
				comment = "Python package " + pkg.Name + " was already installed and\nthe available upgrade doesn't fulfills the version requirements\n"
			}
		}
		if good {
			comments += comment
		} else {
			missing = append(missing, pkg)
		}
	}
	return missing, comments, nil
}

// bestVersion returns the latest version in the index that meets the conditions, or "".
func (a installedArgs) bestVersion(ctx context.Context, env *module.Env, pkg wanted) (string, error) {
	mentions := func(phase string) bool {
		return slices.ContainsFunc(pkg.Clauses, func(c pep440.Clause) bool { return strings.Contains(c.Version, phase) })
	}
	versions, err := env.Call(ctx, "pip.list_all_versions", pkg.Name, a.BinEnv, mentions("a"), mentions("b"), mentions("rc"),
		a.User, a.Cwd, a.IndexURL, a.ExtraIndexURL)
	for _, version := range slices.Backward(value.Strings(versions)) {
		if pkg.Allows(version) {
			return version, err
		}
	}
	return "", err
}

func (a installedArgs) install(ctx context.Context, env *module.Env, texts []string) (*value.Dict, error) {
	return systool.CallDict(ctx, env, "pip.install", texts, module.Kwargs{Dict: a.Kwargs}, a.place(), a.options(),
		module.Kw("saltenv", env.DefaultSaltenv(), "disable_version_check", true))
}

func (a installedArgs) installPackages(ctx context.Context, env *module.Env, missing []wanted) (module.Result, error) {
	var texts, shown, absent []string
	for _, pkg := range missing {
		texts, shown = append(texts, pkg.text), append(shown, strings.ReplaceAll(redact(pkg.text), ",", ";"))
	}
	result, err := a.install(ctx, env, texts)
	if err != nil || complaint(result) != "" {
		return module.Failedf("Failed to install packages: %s. %s", strings.Join(shown, ", "), complaint(result)), err
	}
	present, err := systool.CallDict(ctx, env, "pip.list", module.Kwargs{Dict: a.Kwargs}, a.place())
	changes := value.NewDict()
	for i, pkg := range missing {
		switch {
		case pkg.Name == "":
			changes.Set(shown[i]+"==???", "Installed")
		case present.Has(pkg.Name):
			changes.Set(pkg.Name+"=="+present.GetStr(pkg.Name), "Installed")
		default:
			absent = append(absent, "There was no error installing package '"+shown[i]+"' although it does not show when calling 'pip.freeze'.")
		}
	}
	return module.Changed(cmp.Or(strings.Join(absent, "\n"), "All packages were successfully installed"), changes), err
}

// aboutSources joins a sentence on the requirements with one on the editable source, as far as each is given.
func (a installedArgs) aboutSources(requirements, editable string) string {
	var parts []string
	if value.Truth(a.Requirements) {
		parts = append(parts, strings.Replace(requirements, "%s", value.String(a.Requirements), 1))
	}
	if value.Truth(a.Editable) {
		parts = append(parts, fmt.Sprintf(editable, redact(value.String(a.Editable))))
	}
	return strings.Join(parts, " ")
}

func (a installedArgs) installSources(ctx context.Context, env *module.Env) (module.Result, error) {
	if env.Test {
		return module.Pending(a.aboutSources("Requirements file '%s' will be processed.",
			`Package will be installed in editable mode (i.e. setuptools "develop mode") from %s.`), nil), nil
	}
	result, err := a.install(ctx, env, nil)
	if err != nil || complaint(result) != "" {
		subject := a.aboutSources(`Unable to process requirements file "%s"`, "Unable to install from VCS checkout %s.")
		return module.Failed(subject + " " + complaint(result)), err
	}
	changes, comment := value.NewDict(), "Requirements were already installed."
	if out := result.GetStr("stdout"); value.Truth(a.Requirements) && (out == "" || strings.Contains(out, "Successfully installed")) {
		changes.Set("requirements", true) // a quiet pip does not tell, so watchers are told to be safe
		comment = "Successfully processed requirements file %s."
	}
	if value.Truth(a.Editable) {
		changes.Set("editable", true)
	}
	return module.Changed(a.aboutSources(comment, "Package successfully installed from VCS checkout %s."), changes), nil
}

// redact hides the credentials in a URL, but not the revision that may follow a later @.
func redact(text string) string {
	return regexp.MustCompile(`(https?://)[^/\s]*@`).ReplaceAllString(text, "$1<redacted>@")
}
