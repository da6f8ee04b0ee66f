// Package aclstate is Salt's acl state module for Linux.
package aclstate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("list_absent", listAbsent),
		module.DefState("list_present", listPresent),
		module.DefState("present", present),
	}
}

const desired = "Permissions are in the desired state"

type target struct {
	Name string `salt:"name"`
	Type string `salt:"acl_type"`
}

type grant struct {
	Perms   string `salt:"perms,default=''"`
	Recurse bool   `salt:"recurse,default=False"`
	Force   bool   `salt:"force,default=False"`
}

func (t target) describe(who string, perms any) *value.Dict {
	return value.DictOf("acl_name", who, "acl_type", t.Type, "perms", perms)
}

// apply gives the permissions to each of names. It returns done, or a failure that speaks of who.
func (g grant) apply(ctx context.Context, env *module.Env, t target, names []string, who string, done module.Result) module.Result {
	options := module.Kw("recursive", g.Recurse, "raise_err", true)
	var err error
	if g.Force {
		_, err = env.Call(ctx, "acl.wipefacls", t.Name, options)
	}
	for _, name := range names {
		if err == nil {
			_, err = env.Call(ctx, "acl.modfacl", t.Type, name, g.Perms, t.Name, options)
		}
	}
	if err != nil {
		return module.Failedf("Error updating permissions for %s: %v", who, err)
	}
	return done
}

type presentArgs struct {
	target
	Who string `salt:"acl_name,default=''"`
	grant
}

// present makes sure that a file's ACL gives a user or group the permissions. With force, a change first wipes the other entries.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	acls, err := a.read(ctx, env, a.Recurse)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	changes := value.DictOf("new", a.describe(a.Who, a.Perms))
	pending := fmt.Sprintf("New permissions will be applied for %s: %s", a.Who, a.Perms)
	done := "Applied new permissions for " + a.Who
	if old, found := acls.bits(a.Name, a.Who); found {
		if acls.allGrant(a.Who, a.Perms) {
			return module.Unchanged(desired), nil
		}
		changes.Set("old", a.describe(a.Who, letters(old)))
		pending = fmt.Sprintf("Updated permissions will be applied for %s: %s -> %s", a.Who, letters(old), a.Perms)
		done = "Updated permissions for " + a.Who
	}
	if env.Test {
		return module.Pending(pending, changes), nil
	}
	return a.apply(ctx, env, a.target, []string{a.Who}, a.Who, module.Changed(done, changes)), nil
}

type listPresentArgs struct {
	target
	Who []string `salt:"acl_names,default=None"`
	grant
}

// listPresent is acl.present for several users or groups.
func listPresent(ctx context.Context, env *module.Env, a listPresentArgs) (module.Result, error) {
	acls, err := a.read(ctx, env, a.Recurse)
	if err != nil {
		return module.Failed(err.Error()), nil
	}
	wrong := slices.IndexFunc(a.Who, func(who string) bool { return !acls.allGrant(who, a.Perms) })
	if wrong < 0 {
		return module.Unchanged(desired), nil
	}
	joined, list := strings.Join(a.Who, ", "), value.Repr(value.Of(a.Who))
	changes := value.DictOf("new", a.describe(joined, a.Perms))
	pending := fmt.Sprintf("New permissions will be applied for %s: %s", list, a.Perms)
	done := "Applied new permissions for " + joined
	if old, found := acls.bits(a.Name, a.Who[wrong]); found {
		changes = value.DictOf("new", a.describe(joined, octal(a.Perms)), "old", a.describe(joined, strconv.Itoa(old)))
		pending = fmt.Sprintf("Updated permissions will be applied for %s: %d -> %s", list, old, a.Perms)
		done = "Updated permissions for " + list
	}
	if env.Test {
		return module.Pending(pending, changes), nil
	}
	return a.apply(ctx, env, a.target, a.Who, list, module.Changed(done, changes)), nil
}

type absentArgs struct {
	target
	Who     string         `salt:"acl_name,default=''"`
	Perms   module.Ignored `salt:"perms,default=''"`
	Recurse bool           `salt:"recurse,default=False"`
}

// absent makes sure that a file's ACL has no entry for a user or group.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	return listAbsent(ctx, env, listAbsentArgs{a.target, []string{a.Who}, a.Recurse})
}

type listAbsentArgs struct {
	target
	Who     []string `salt:"acl_names,default=None"`
	Recurse bool     `salt:"recurse,default=False"`
}

// listAbsent is acl.absent for several users or groups.
func listAbsent(ctx context.Context, env *module.Env, a listAbsentArgs) (module.Result, error) {
	acls, err := a.read(ctx, env, a.Recurse)
	switch {
	case err != nil:
		return module.Failed(err.Error()), nil
	case !slices.ContainsFunc(a.Who, acls.anyNames):
		return module.Unchanged(desired), nil
	case env.Test:
		return module.Pending("Removing permissions", nil), nil
	}
	for _, who := range a.Who {
		// acl.delfacl returns True whatever happens, and tells of a failure only in its return code.
		own := env.WithOwnRetcode()
		if _, err := own.Call(ctx, "acl.delfacl", a.Type, who, a.Name, module.Kw("recursive", a.Recurse)); err != nil || own.Retcode() != 0 {
			return module.Failed("Error removing permissions for " + who), err
		}
	}
	return module.Changed("Removing permissions", nil), nil
}
