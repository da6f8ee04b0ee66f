//go:build windows

// Package regstate is Salt's reg state: values and keys in the Windows registry.
package regstate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/winacl"
	"pinch/internal/winreg"
)

// Funcs lists the state functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("key_absent", keyAbsent),
		module.DefState("present", present),
	}
}

type presentArgs struct {
	Name        string      `salt:"name"`
	ValueName   string      `salt:"vname,default=None"`
	Data        value.Value `salt:"vdata,default=None"`
	Type        string      `salt:"vtype,default=REG_SZ"`
	View32      bool        `salt:"use_32bit_registry,default=False"`
	Owner       string      `salt:"win_owner,default=None"`
	Grant       *value.Dict `salt:"win_perms,default=None"`
	Deny        *value.Dict `salt:"win_deny_perms,default=None"`
	Inheritance *bool       `salt:"win_inheritance,default=True"`
	Reset       bool        `salt:"win_perms_reset,default=False"`
}

func (a presentArgs) acl() winacl.Wanted {
	return winacl.Wanted{Owner: a.Owner, Grant: a.Grant, Deny: a.Deny, Inheritance: a.Inheritance, Reset: a.Reset}
}

// present makes sure that a key has a value with the given data and type, and gives the key its owner and permissions.
func present(_ context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	key := winreg.Parse(a.Name, a.View32)
	wanted, err := winreg.NewEntry(a.ValueName, a.Type, a.Data)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	current, err := key.Read(a.ValueName)
	switch {
	case err != nil && !missing(err):
		return module.Failed(err.Error()), nil
	case err != nil || current.Type != wanted.Type || !value.Equal(current.Data(), wanted.Data()):
		return a.add(env, key, wanted), nil
	}
	comment := fmt.Sprintf("%s in %s is already present", winreg.Label(a.ValueName), a.Name)
	switch changes, err := winacl.RegistryKey(key).Converge(a.acl(), env.Test); {
	case err != nil:
		return module.Failed(comment + "\n" + err.Error()).WithChanges(changes), nil
	case env.Test && changes.Len() > 0:
		return module.Pending(comment, changes), nil
	default:
		return module.Changed(comment, changes), nil
	}
}

// add stores the value only once the key has its permissions, since it may be a secret.
func (a presentArgs) add(env *module.Env, key winreg.Key, wanted winreg.Entry) module.Result {
	addition := value.DictOf("Key", key.String(), "Entry", winreg.Label(a.ValueName), "Value", wanted.Data(), "Owner", orNone(a.Owner),
		"Perms", value.DictOf("Grant", orNone(a.Grant), "Deny", orNone(a.Deny)), "Inheritance", nil)
	if a.Inheritance != nil {
		addition.Set("Inheritance", *a.Inheritance)
	}
	what := fmt.Sprintf("%s to %s", value.String(orNone(a.ValueName)), key)
	if env.Test { // in which an earlier state may be about to add the accounts
		return module.Pending("Will add "+what, change("Will add", addition))
	}
	secured := value.NewDict()
	err := a.acl().ValidateForKey()
	if err == nil {
		err = key.WriteSecured(wanted, func() (err error) {
			secured, err = winacl.RegistryKey(key).Converge(a.acl(), false)
			return err
		})
	}
	if err != nil {
		return module.Failedf("Failed to add %s: %v", what, err).WithChanges(secured)
	}
	winreg.Broadcast("")
	changes := change("Added", addition)
	changes.Update(secured)
	return module.Changed("Added "+what, changes)
}

func orNone[T comparable](v T) value.Value {
	var zero T
	if v == zero {
		return value.None
	}
	return value.Of(v)
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, winreg.ErrNoValue)
}

func change(verb string, what *value.Dict) *value.Dict {
	return value.DictOf("reg", value.DictOf(verb, what))
}

type absentArgs struct {
	Name      string `salt:"name"`
	ValueName string `salt:"vname,default=None"`
	View32    bool   `salt:"use_32bit_registry,default=False"`
}

// absent makes sure that a key lacks a value, or its default value.
func absent(_ context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	key := winreg.Parse(a.Name, a.View32)
	if _, err := key.Read(a.ValueName); missing(err) {
		return module.Unchanged(a.Name + " is already absent"), nil
	} else if err != nil {
		return module.Failed(err.Error()), nil
	}
	removal := value.DictOf("Key", key.String(), "Entry", winreg.Label(a.ValueName))
	if env.Test {
		return module.Pending(fmt.Sprintf("Will remove %s to %s", value.String(orNone(a.ValueName)), key), change("Will remove", removal)), nil
	}
	if _, err := key.Delete(a.ValueName); err != nil {
		return module.Failedf("Failed to remove %s from %s: %v", key.Path, key.Hive, err), nil
	}
	winreg.Broadcast("")
	return module.Changed(fmt.Sprintf("Removed %s from %s", key.Path, key.Hive), change("Removed", removal)), nil
}

type keyAbsentArgs struct {
	Name   string `salt:"name"`
	View32 bool   `salt:"use_32bit_registry,default=False"`
}

// keyAbsent makes sure that a key is gone, with all below it. It refuses one as near the root as HKLM\SOFTWARE.
func keyAbsent(_ context.Context, env *module.Env, a keyAbsentArgs) (module.Result, error) {
	key := winreg.Parse(a.Name, a.View32)
	removal := value.DictOf("Key", key.String())
	switch exists, err := key.Exists(); {
	case err != nil:
		return module.Failed(err.Error()), nil
	case !exists:
		return module.Unchanged(a.Name + " is already absent"), nil
	case key.NearRoot():
		return module.Failedf("Failed to remove registry key %s: it is too close to the root", a.Name), nil
	case env.Test:
		return module.Pending("Will remove "+key.String(), change("Will remove", removal)), nil
	}
	var failure error
	key.DeleteTree(func(k winreg.Key, err error) {
		if err != nil && failure == nil {
			failure = fmt.Errorf("%s: %w", k, err)
		}
	})
	winreg.Broadcast("")
	if failure != nil {
		return module.Failedf("Failed to remove registry key %s: %v", a.Name, failure), nil
	}
	return module.Changed("Removed "+key.String(), change("Removed", removal)), nil
}
