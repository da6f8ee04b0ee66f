package cmdmod

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type runChrootArgs struct {
	Root string      `salt:"root"`
	Cmd  value.Value `salt:"cmd"`
	startParams
	PythonShell *bool    `salt:"python_shell,default=True"`
	Binds       []string `salt:"binds,default=None"`
	envParams
	Rstrip         bool               `salt:"rstrip,default=True"`
	Umask          *string            `salt:"umask,default=None"`
	OutputEncoding string             `salt:"output_encoding,default=None"`
	OutputLoglevel string             `salt:"output_loglevel,default=quiet"`
	LogCallback    module.Unsupported `salt:"log_callback,default=None"`
	HideOutput     bool               `salt:"hide_output,default=False"`
	controlParams
	Bg bool `salt:"bg,default=False"`
	finalParams
}

// enterRoot takes the root, the folders to bind, "--" and the command. It stays as the namespace's first process,
// which signals do not reach as they do others.
const enterRoot = `root=$1; shift
[ ! -d "$root/proc" ] || mount -t proc proc "$root/proc" || exit
for dir in /dev /sys; do [ ! -d "$root$dir" ] || mount --rbind "$dir" "$root$dir" || exit; done
while [ "$1" != -- ]; do mount --bind "$1" "$root$1" || exit; shift; done; shift
"$@"; exit`

// runChroot is cmd.run_all under another root, with /dev, /proc, /sys and the folders in binds mounted in it.
// The mounts, and any process that the command leaves behind, end with it.
func runChroot(ctx context.Context, env *module.Env, a runChrootArgs) (value.Value, error) {
	if !filepath.IsAbs(a.Root) || !pypath.IsDir(a.Root) {
		return nil, module.Errorf("Specified root '%s' either not absolute or does not exist", a.Root)
	}
	for _, dir := range a.Binds {
		if !filepath.IsAbs(dir) {
			return nil, module.Invalidf("The bind '%s' is not an absolute path", dir)
		}
	}
	r, err := newRequest(ctx, env, a)
	if err != nil {
		return nil, err
	}
	chroot := []string{"chroot"}
	if r.Runas != "" {
		chroot = append(chroot, "--userspec", r.Runas+":"+r.Group) // names that only the new root may know
	}
	r.launcher = slices.Concat(
		[]string{"unshare", "--mount", "--pid", "--fork", "/bin/sh", "-c", enterRoot, "sh", a.Root}, a.Binds,
		[]string{"--"}, chroot, []string{a.Root})
	r.Runas, r.Group, r.Shell, r.PythonShell = "", "", "/bin/sh", new(true)
	if _, err := os.Stat(filepath.Join(a.Root, "bin/bash")); err == nil {
		r.Shell = "/bin/bash"
	}
	r.Cmd = value.Str(strings.Join(value.Strings(a.Cmd), " "))
	res, err := r.execute(ctx, env)
	return res.dict(), err
}
