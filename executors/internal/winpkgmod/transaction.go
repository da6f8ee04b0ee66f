//go:build windows

package winpkgmod

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/systool"
	"pinch/internal/value"
)

const noTargets = "Must pass a single package or a list of packages"

// transaction is one call of install or remove.
type transaction struct {
	repo
	options     options
	db          database
	targets     pkgspec.Targets
	before      pkgjob.Inventory
	notes       *value.Dict // by package, for those whose version does not tell what happened
	needsReboot bool
}

func begin(ctx context.Context, env *module.Env, name string, pkgs value.Value, refresh bool, o options) (*transaction, error) {
	t := &transaction{repo: repoOf(env, o.Saltenv), options: o, notes: value.NewDict()}
	request := pkgjob.Request{Name: name, Pkgs: pkgs}
	if !value.IsNone(o.Version) {
		request.Version = value.String(o.Version)
	}
	var err error
	if t.targets, err = request.Targets(nil); err != nil {
		return nil, err
	}
	if t.db, err = t.open(ctx, refresh); err != nil {
		return nil, err
	}
	t.before = t.db.installed()
	return t, nil
}

func (t *transaction) note(name, key, text string) { t.notes.Set(name, value.DictOf(key, text)) }

func (t *transaction) isDefined(name string) bool {
	if t.db.newest(name) == "" {
		t.env.Log.Error("Unable to locate package " + name)
		t.notes.Set(name, "Unable to locate package "+name)
		return false
	}
	return true
}

func (t *transaction) outcome() *value.Dict {
	outcome := t.notes.Copy()
	outcome.Update(pkgjob.Changes(t.before.Dict(false), t.db.installed().Dict(false)))
	return outcome
}

// failure keeps what earlier packages have changed.
func (t *transaction) failure(err error) error {
	if changes := t.outcome(); changes.Len() > 0 {
		return module.ErrorWithInfo(err.Error(), value.DictOf("changes", changes))
	}
	return err
}

// run runs an installer or uninstaller, and notes how it went under key.
func (t *transaction) run(ctx context.Context, name, key string, c command, dir value.Value) (worked bool, err error) {
	result, err := systool.CallDict(ctx, t.env.WithOwnRetcode(), "cmd.run_all", c.line, dir,
		module.Kw("python_shell", c.isBatch, "redirect_stderr", true, "output_loglevel", "quiet", "ignore_retcode", true))
	if err != nil {
		return false, err
	}
	code, _ := value.AsInt(result.Get("retcode"))
	switch windows.Errno(code) {
	case windows.ERROR_SUCCESS:
		t.note(name, key, "success")
	case windows.ERROR_SUCCESS_REBOOT_INITIATED:
		t.needsReboot = true
		t.note(name, key, "success, reboot initiated")
	case windows.ERROR_SUCCESS_REBOOT_REQUIRED:
		t.needsReboot = true
		t.note(name, key, "success, reboot required")
		if t.options.ReportReboot {
			_, err = t.env.Call(ctx, "system.set_reboot_required_witnessed")
		}
	default:
		t.env.Log.Error(fmt.Sprintf("Failed to %s %s; retcode: %d; output: %s", strings.Fields(key)[0], name, code, result.GetStr("stdout")))
		t.env.SetRetcode(1)
		t.note(name, key, "failed")
		return false, nil
	}
	return true, err
}

func textOf(definition *value.Dict, key string) string {
	if !definition.GetBool(key) {
		return ""
	}
	return value.String(definition.Get(key))
}

func isMSI(definition *value.Dict) bool { return definition.GetBool("msiexec") }

// command runs an installer. One that is a batch file may count on cmd.exe to expand the variables in its flags.
type command struct {
	line    string
	isBatch bool
}

// commandOf leaves the flags as the definition has them, since each installer reads its command line in its own way.
func commandOf(definition *value.Dict, msiAction, file string, flags ...string) command {
	words := []string{`"` + file + `"`}
	if isMSI(definition) {
		words = slices.Insert(words, 0, `"`+msiexec(definition)+`"`, msiAction)
	}
	words = slices.DeleteFunc(append(words, flags...), func(word string) bool { return word == "" })
	return command{strings.Join(words, " "), host.IsBatchFile(file)}
}

// msiexec is the program that the definition names, or else the system's. A bare name might find one beside the installer.
func msiexec(definition *value.Dict) string {
	if own, isText := definition.Get("msiexec").(value.Str); isText {
		if info, err := os.Stat(string(own)); err == nil && !info.IsDir() {
			return string(own)
		}
	}
	system, _ := windows.GetSystemDirectory()
	return filepath.Join(system, "msiexec.exe")
}
