package fileops

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// TempPrefix starts the name of each temporary file that a caller or a command gets to see.
const TempPrefix = "__salt.tmp."

// WriteTemp puts the content into a new file in dir, or else in the system's temporary folder, and returns its path.
// Unless opts has a mode, the file is private.
func (c *Content) WriteTemp(dir, suffix string, opts host.WriteOptions) (string, error) {
	opts.Exclusive, opts.NoSync, opts.NewMode = true, true, 0o600
	path := filepath.Join(cmp.Or(dir, os.TempDir()), TempPrefix+rand.Text()+suffix)
	return path, Worded(c.Write(path, opts))
}

// CheckCommand is a check_cmd: a command that is given a copy of the new content, and can refuse it.
type CheckCommand struct {
	Command          value.Value // one, or a list that must all agree
	TempDir, TempExt string
}

// vet returns the result of a refusal, or nil.
func (c CheckCommand) vet(ctx context.Context, env *module.Env, content *Content, opts host.WriteOptions) *module.Result {
	if !value.Truth(c.Command) {
		return nil
	}
	if c.TempDir == "" {
		// Everyone can enter the system's temporary folder, which may not hold for the file's own.
		opts.Mode &= 0o700
	}
	path, err := content.WriteTemp(c.TempDir, c.TempExt, opts)
	if err != nil {
		return new(module.Failedf("Unable to check_cmd file: %s", err))
	}
	defer os.Remove(path)
	options := module.Kw()
	if env.Grains.Has("shell") {
		options.Dict.Set("shell", env.Grains.Get("shell"))
	}
	for _, command := range value.Strings(c.Command) {
		if refusal := RunCheck(ctx, env, command, path, options); refusal != nil {
			return refusal
		}
	}
	return nil
}

// RunCheck runs a command with path as its last argument. It returns the result of a failure, or nil.
func RunCheck(ctx context.Context, env *module.Env, command, path string, options module.Kwargs) *module.Result {
	quoted := host.Quote(path)
	if OnWindows {
		quoted = `"` + path + `"`
	}
	ret, err := env.Call(ctx, "cmd.run_all", command+" "+quoted, options)
	out, _ := ret.(*value.Dict)
	if err == nil && !out.GetBool("retcode") {
		return nil
	}
	comment := "check_cmd execution failed"
	if err != nil {
		comment += "\n" + err.Error()
	}
	for _, stream := range []string{"stdout", "stderr"} {
		if out.GetBool(stream) {
			comment += "\n" + out.GetStr(stream)
		}
	}
	return new(module.Failed(comment).With("skip_watch", true))
}
