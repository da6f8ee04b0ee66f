//go:build unix

package pinchmod

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// wayBack holds local copies of the running version, so that going back needs neither the network nor a repository.
type wayBack struct {
	program     string
	packageFile string // "" if no repository has this version any more
}

func secureWayBack(ctx context.Context, env *module.Env, dir, installed string) (wayBack, error) {
	back := wayBack{program: filepath.Join(dir, "pinch")}
	if err := os.RemoveAll(dir); err != nil {
		return back, err
	}
	if err := host.MakePrivateDir(dir); err != nil {
		return back, err
	}
	if err := copyProgram(programPath, back.program); err != nil {
		return back, err
	}

	download := []string{"yum", "reinstall", "-y", "--downloadonly", "--downloaddir=" + dir, packageName + "-" + installed}
	if env.Grains.GetStr("os_family") == "Debian" {
		download = []string{"apt-get", "-o", "APT::Sandbox::User=root", "download", packageName + "=" + installed}
	} else if host.Which("dnf") != "" {
		download[0] = "dnf"
	}
	_, err := host.RunTool(ctx, host.Command{Argv: download, Dir: dir})
	if files, _ := filepath.Glob(filepath.Join(dir, packageName+"?*")); err == nil && len(files) == 1 {
		back.packageFile = files[0]
	} else {
		env.Log.Warn("The installed package is in no repository, so only its program could be put back", "error", err)
	}
	return back, nil
}

// restore returns a remark for the operator if it could put back only the program.
func (b wayBack) restore(ctx context.Context, env *module.Env) (remark string, err error) {
	why := "the old package is in no repository"
	if b.packageFile != "" {
		sources := value.ListOf(value.DictOf(packageName, b.packageFile))
		if _, err = env.Call(ctx, "pkg.install", module.Kw("sources", sources, "downgrade", true)); err == nil {
			return "", nil
		}
		why = err.Error()
	}
	return fmt.Sprintf(" (only as %s: %s)", programPath, why), copyProgram(b.program, programPath)
}

func copyProgram(from, to string) error {
	program, err := os.Open(from)
	if err != nil {
		return err
	}
	defer program.Close()
	return host.WriteFrom(to, program, host.WriteOptions{Mode: 0o755})
}
