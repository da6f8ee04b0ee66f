// Package aclmod is Salt's acl execution module for Linux.
package aclmod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("delfacl", delfacl),
		module.Def("getfacl", getfacl),
		module.Def("modfacl", modfacl),
		module.Def("version", version),
		module.Def("wipefacls", wipefacls),
	}
}

// version returns the release of getfacl.
func version(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	text, err := systool.Text(ctx, env, "getfacl", "--version")
	if err != nil {
		return nil, err
	}
	if words := strings.Fields(text); len(words) > 1 {
		return value.Str(words[1]), nil
	}
	return nil, module.Errorf("getfacl did not give its version: %s", text)
}

type filesArgs struct {
	Paths     []value.Value  `salt:"*args"`
	_         module.Ignored `salt:"**kwargs"`
	Recursive bool           `salt:"recursive,default=False"`
}

// command completes a command line with the files.
func (a filesArgs) command(argv ...string) ([]string, error) {
	if len(a.Paths) == 0 {
		return nil, module.Errorf("You need to specify at least one file or directory to work with!")
	}
	if a.Recursive {
		argv = append(argv, "-R")
	}
	return append(append(argv, "--"), value.Strings(value.NewList(a.Paths...))...), nil
}

func (a filesArgs) setfacl(ctx context.Context, env *module.Env, strict bool, options ...string) (value.Value, error) {
	argv, err := a.command(append([]string{"setfacl"}, options...)...)
	if err != nil {
		return nil, err
	}
	out, err := systool.Run(ctx, env, argv...)
	if strict && out.Code != 0 {
		return nil, module.Errorf("%s", out.Stderr)
	}
	return value.Bool(true), err
}

// getfacl returns the access and default ACLs of files, by path. The permissions are those that the mask leaves.
func getfacl(ctx context.Context, env *module.Env, a filesArgs) (value.Value, error) {
	argv, err := a.command("getfacl", "--absolute-names")
	if err != nil {
		return nil, err
	}
	out, err := systool.RunWith(ctx, env, module.Kw("output_loglevel", "trace"), argv...)
	return parseListing(out.Stdout), err
}

// wipefacls removes all ACL entries from files.
func wipefacls(ctx context.Context, env *module.Env, a filesArgs) (value.Value, error) {
	return a.setfacl(ctx, env, false, "-b")
}

type entryArgs struct {
	Type string `salt:"acl_type"`
	Name string `salt:"acl_name,default=''"`
}

// entry is the short form that setfacl reads, such as "d:u:name".
func (a entryArgs) entry() string {
	return strings.NewReplacer("default", "d", "user", "u", "group", "g", "mask", "m").Replace(a.Type) + ":" + a.Name
}

type modArgs struct {
	entryArgs
	Perms string `salt:"perms,default=''"`
	filesArgs
	RaiseErr bool `salt:"raise_err,default=False"`
}

// modfacl adds or changes one ACL entry of files. acl_type is user, group or mask, after "default:" for a default entry.
func modfacl(ctx context.Context, env *module.Env, a modArgs) (value.Value, error) {
	return a.setfacl(ctx, env, a.RaiseErr, "-m", a.entry()+":"+a.Perms)
}

type delArgs struct {
	entryArgs
	filesArgs
}

// delfacl removes one ACL entry from files.
func delfacl(ctx context.Context, env *module.Env, a delArgs) (value.Value, error) {
	return a.setfacl(ctx, env, false, "-x", a.entry())
}
