//go:build windows

// Package regmod is Salt's reg module: the Windows registry.
package regmod

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/winreg"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("broadcast_change", broadcastChange),
		module.Def("delete_key_recursive", deleteKeyRecursive),
		module.Def("delete_value", deleteValue),
		module.Def("import_file", importFile),
		module.Def("key_exists", keyExists),
		module.Def("list_keys", listKeys),
		module.Def("list_values", listValues),
		module.Def("read_value", readValue),
		module.Def("set_value", setValue),
		module.Def("value_exists", valueExists),
	}
}

type keyParams struct {
	Hive string `salt:"hive"`
	Key  string `salt:"key"`
}

func (p keyParams) in(view32 bool) winreg.Key {
	return winreg.Key{Hive: p.Hive, Path: p.Key, View32: view32}
}

type keyArgs struct {
	keyParams
	View32 bool `salt:"use_32bit_registry,default=False"`
}

// keyExists reports whether a key is in the registry.
func keyExists(_ context.Context, _ *module.Env, a keyArgs) (value.Value, error) {
	exists, err := a.in(a.View32).Exists()
	return value.Bool(exists), err
}

type valueExistsArgs struct {
	keyParams
	Name   *string `salt:"vname"`
	View32 bool    `salt:"use_32bit_registry,default=False"`
}

// valueExists reports whether a key has a value. The default value, None, counts as there even when it is not set.
func valueExists(_ context.Context, _ *module.Env, a valueExistsArgs) (value.Value, error) {
	_, err := a.in(a.View32).Read(nameOf(a.Name))
	switch {
	case errors.Is(err, winreg.ErrNoValue):
		return value.Bool(a.Name == nil), nil
	case errors.Is(err, fs.ErrNotExist):
		return value.False, nil
	}
	return value.True, err
}

func nameOf(name *string) string {
	if name == nil {
		return ""
	}
	return *name
}

func unreachable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

type listArgs struct {
	Hive   string `salt:"hive"`
	Key    string `salt:"key,default=None"`
	View32 bool   `salt:"use_32bit_registry,default=False"`
}

// listKeys returns the names of a key's subkeys, or False and the reason.
func listKeys(_ context.Context, _ *module.Env, a listArgs) (value.Value, error) {
	names, err := keyParams{a.Hive, a.Key}.in(a.View32).Subkeys()
	if unreachable(err) {
		return value.Tuple{value.False, value.Str(err.Error())}, nil
	}
	return value.Of(names), err
}

// listValues returns the name, type and data of each value of a key, or False and the reason.
func listValues(_ context.Context, _ *module.Env, a listArgs) (value.Value, error) {
	entries, err := keyParams{a.Hive, a.Key}.in(a.View32).Entries()
	if unreachable(err) {
		return value.Tuple{value.False, value.Str(err.Error())}, nil
	}
	listed := value.NewList()
	for _, e := range entries {
		listed.Append(value.DictOf("hive", a.Hive, "key", a.Key, "vname", winreg.Label(e.Name), "vtype", e.TypeName(),
			"success", true, "vdata", e.Data()))
	}
	return listed, err
}

type valueArgs struct {
	keyParams
	Name   *string `salt:"vname,default=None"`
	View32 bool    `salt:"use_32bit_registry,default=False"`
}

// readValue returns the data and type of a value, or of the key's default value. If it is missing, success is False.
func readValue(_ context.Context, _ *module.Env, a valueArgs) (value.Value, error) {
	key, name := a.in(a.View32), nameOf(a.Name)
	ret := value.DictOf("hive", a.Hive, "key", a.Key, "vname", winreg.Label(name), "vdata", nil, "vtype", nil, "success", true)
	switch entry, err := key.Read(name); {
	case err == nil && value.Equal(entry.Data(), value.Bytes("")):
		ret.Set("comment", "Empty Value")
	case err == nil:
		ret.Update(value.DictOf("vdata", entry.Data(), "vtype", entry.TypeName()))
	case errors.Is(err, winreg.ErrNoValue) && a.Name == nil:
		ret.Update(value.DictOf("vdata", "(value not set)", "vtype", "REG_SZ"))
	case errors.Is(err, winreg.ErrNoValue):
		ret.Update(value.DictOf("success", false, "comment", fmt.Sprintf("Cannot find %s in %s", name, key)))
	case unreachable(err):
		ret.Update(value.DictOf("success", false, "comment", err.Error()))
	default:
		return nil, err
	}
	return ret, nil
}

type setValueArgs struct {
	keyParams
	Name     string      `salt:"vname,default=None"`
	Data     value.Value `salt:"vdata,default=None"`
	Type     string      `salt:"vtype,default=REG_SZ"`
	View32   bool        `salt:"use_32bit_registry,default=False"`
	Volatile bool        `salt:"volatile,default=False"`
}

// setValue stores a value, making its key if need be, and returns whether it could.
// A key made with volatile is gone after a reboot.
func setValue(_ context.Context, env *module.Env, a setValueArgs) (value.Value, error) {
	key := a.in(a.View32)
	if _, err := key.Root(); err != nil {
		return nil, err
	}
	entry, err := winreg.NewEntry(a.Name, a.Type, a.Data)
	if err != nil {
		return nil, err
	}
	if err := key.Write(entry, a.Volatile); err != nil {
		env.Log.Error("Cannot set the registry value: " + err.Error())
		return value.False, nil
	}
	winreg.Broadcast("")
	return value.True, nil
}

// deleteValue removes a value, or the key's default value. It returns None if there was none.
func deleteValue(_ context.Context, _ *module.Env, a valueArgs) (value.Value, error) {
	if deleted, err := a.in(a.View32).Delete(nameOf(a.Name)); !deleted {
		return value.None, err
	}
	winreg.Broadcast("")
	return value.True, nil
}

// deleteKeyRecursive removes a key with all below it, and lists what was deleted and what failed.
// It returns False for a key that is missing, or as near the root as HKLM\SOFTWARE.
func deleteKeyRecursive(_ context.Context, env *module.Env, a keyArgs) (value.Value, error) {
	key := a.in(a.View32)
	if exists, err := key.Exists(); !exists {
		return value.False, err
	}
	if key.NearRoot() {
		env.Log.Error(`"` + key.String() + `" is too close to root, not safe to remove`)
		return value.False, nil
	}
	deleted, failed := value.NewList(), value.NewList()
	key.DeleteTree(func(k winreg.Key, err error) {
		if err != nil {
			failed.Append(value.Str(k.String() + " " + err.Error()))
		} else {
			deleted.Append(value.Str(k.String()))
		}
	})
	winreg.Broadcast("")
	return value.DictOf("Deleted", deleted, "Failed", failed), nil
}

// broadcastChange tells running programs to read the environment from the registry again.
func broadcastChange(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(winreg.Broadcast("Environment")), nil
}

type importFileArgs struct {
	Source string `salt:"source"`
	View32 bool   `salt:"use_32bit_registry,default=False"`
}

// importFile fetches a .reg file and has reg.exe import it.
func importFile(ctx context.Context, env *module.Env, a importFileArgs) (value.Value, error) {
	cached, err := env.Call(ctx, "cp.cache_file", a.Source)
	if err != nil {
		return nil, err
	}
	if !value.Truth(cached) {
		return nil, module.Errorf("File/URL '%s' probably invalid.", a.Source)
	}
	view := "/reg:64"
	if a.View32 {
		view = "/reg:32"
	}
	ret, err := env.Call(ctx, "cmd.run_all", value.ListOf("reg.exe", "import", cached, view), module.Kw("python_shell", false))
	if outcome, _ := ret.(*value.Dict); outcome.GetBool("retcode") {
		return nil, module.ErrorWithInfo("reg.exe import failed", outcome)
	}
	return value.True, err
}
