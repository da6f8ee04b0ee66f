//go:build windows

package chocolateymod

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/source"
	"pinch/internal/systool"
	"pinch/internal/value"
)

type bootstrapArgs struct {
	Force   bool   `salt:"force,default=False"`
	Source  string `salt:"source,default=None"`
	Version string `salt:"version,default=None"`
}

// bootstrap installs Chocolatey with the script at chocolatey.org, or from a source that is a script or a .nupkg file.
func bootstrap(ctx context.Context, env *module.Env, a bootstrapArgs) (value.Value, error) {
	if path, err := program(); err == nil && !a.Force {
		return value.Str("Chocolatey found at " + path), nil
	}
	defer env.Memo.Forget(versionKey{})
	script, err := source.Cache(ctx, env, cmp.Or(a.Source, "https://chocolatey.org/install.ps1"), env.DefaultSaltenv())
	if err != nil {
		return nil, module.Errorf("Failed to download Chocolatey Installer: %v", err)
	}
	if strings.EqualFold(filepath.Ext(script), ".nupkg") {
		// Not in the temporary folder, where other users could change the script.
		folder, err := os.MkdirTemp(env.Config.Str("cachedir"), "chocolatey")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		if _, err := env.Call(ctx, "archive.unzip", script, folder, module.Kw("extract_perms", false)); err != nil {
			return nil, err
		}
		script = filepath.Join(folder, "tools", "chocolateyInstall.ps1")
	}
	if !pypath.Exists(script) {
		return nil, module.Errorf("Failed to find Chocolatey installation script: %s", script)
	}
	variables := value.NewDict()
	if a.Version != "" {
		variables.Set("chocolateyVersion", a.Version)
	}
	out, err := systool.RunWith(ctx, env, module.Kw("cwd", filepath.Dir(script), "env", variables),
		"powershell", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", script)
	if _, missing := program(); err == nil && (out.Code != 0 || missing != nil) {
		err = module.Errorf("Bootstrapping Chocolatey failed: %s", cmp.Or(out.Stderr, out.Stdout))
	}
	return value.Str(out.Stdout), err
}

// unbootstrap removes Chocolatey's folder, variables and entries in the PATH, and lists them. Its packages stay installed.
func unbootstrap(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	defer env.Memo.Forget(versionKey{})
	var removed []string
	var err error
	remove := func(what, function string, args ...any) {
		if err == nil {
			_, err = env.Call(ctx, function, args...)
			removed = append(removed, "Removed "+what)
		}
	}
	for _, home := range homes() {
		// A stray variable must not cost another folder.
		if pypath.Exists(filepath.Join(home, "bin", "choco.exe")) || strings.EqualFold(filepath.Base(home), "Chocolatey") && pypath.Exists(home) {
			remove("Directory: "+home, "file.remove", home, module.Kw("force", true))
		}
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(strings.ToLower(name), "chocolatey") && err == nil {
			_, err = env.Call(ctx, "environ.setval", name, false, true, "HKCU")
			remove("Environment Var: "+name, "environ.setval", name, false, true, "HKLM")
		}
	}
	folders, pathErr := env.Call(ctx, "win_path.get_path")
	for _, folder := range value.Strings(folders) {
		if strings.Contains(strings.ToLower(folder), "chocolatey") {
			remove("Path Item: "+folder, "win_path.remove", folder)
		}
	}
	return value.Of(removed), cmp.Or(err, pathErr)
}
