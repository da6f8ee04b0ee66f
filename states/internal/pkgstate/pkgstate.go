// Package pkgstate is the pkg state module. It works through whichever pkg execution module the host has.
package pkgstate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

// Available holds where a pkg execution module does.
func Available(env *module.Env) error {
	if !env.Functions.HasOwn(env, "pkg.install") {
		return errors.New("pkg module could not be loaded")
	}
	return nil
}

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("downloaded", downloaded),
		module.DefState("group_installed", groupInstalled),
		module.DefState("held", held),
		module.DefState("installed", installed),
		module.DefState("latest", latest),
		module.Def("mod_aggregate", modAggregate),
		module.Def("mod_init", modInit),
		module.DefState("mod_beacon", modBeacon),
		module.DefState("mod_watch", modWatch),
		module.DefState("purged", purged),
		module.DefState("removed", removed),
		module.DefState("unheld", unheld),
		module.DefState("uptodate", uptodate),
	}
}

// manager calls the pkg module for one state.
type manager struct {
	env *module.Env
	// kwargs are the state's further arguments, which every call gets, such as enablerepo.
	kwargs *value.Dict
}

func newManager(env *module.Env, kwargs *value.Dict) manager {
	kwargs = kwargs.Copy()
	kwargs.Set("saltenv", env.DefaultSaltenv())
	return manager{env, kwargs}
}

// onWindows reports whether packages are winrepo definitions. Their names come from the package lists, and one may
// have the version "latest", which no installed package has.
func (m manager) onWindows() bool { return m.has("genrepo") }

func (m manager) has(function string) bool { return m.env.Functions.HasOwn(m.env, "pkg."+function) }

// call runs pkg.FUNCTION with names as its positional arguments, and keywords on top of the state's own.
func (m manager) call(ctx context.Context, function string, names []string, keywords ...any) (value.Value, error) {
	args := module.ArgsOf(module.Kwargs{Dict: m.kwargs}, module.Kw(keywords...))
	args.Positional = value.Listify(value.Of(names))
	return m.env.CallArgs(ctx, "pkg."+function, args)
}

// dict is call for a function that returns a dict, or for a single name just its value.
func (m manager) dict(ctx context.Context, function string, names []string, keywords ...any) (*value.Dict, error) {
	answer, err := m.call(ctx, function, names, keywords...)
	if d, ok := answer.(*value.Dict); ok {
		return d, err
	} else if len(names) == 1 {
		return value.DictOf(names[0], answer), err
	}
	return value.NewDict(), err
}

// inventory calls pkg.list_pkgs.
func (m manager) inventory(ctx context.Context, keywords ...any) (pkgjob.Inventory, error) {
	list, err := m.dict(ctx, "list_pkgs", nil, append(keywords, "versions_as_list", true)...)
	inv := make(pkgjob.Inventory, list.Len())
	for name, versions := range list.Fields() {
		inv[name] = value.Strings(versions)
	}
	return inv, err
}

func (m manager) normalizer(ctx context.Context) pkgspec.Normalizer {
	return func(name string) string {
		if normal, err := m.env.Call(ctx, "pkg.normalize_name", name); err == nil {
			return value.String(normal)
		}
		return name
	}
}

// versionsOf finds a package in an inventory, also by a name with the host's own architecture.
func (m manager) versionsOf(ctx context.Context, inv pkgjob.Inventory, name string) []string {
	if versions, ok := inv[name]; ok {
		return versions
	}
	return inv[m.normalizer(ctx)(name)]
}

func (m manager) matcher(ctx context.Context, ignoreEpoch *bool) pkgspec.Matcher {
	return pkgspec.Matcher{IgnoreEpoch: ignoreEpoch, Compare: func(a, b string) int {
		answer, _ := m.env.Call(ctx, "pkg.version_cmp", a, b)
		if order, ok := value.AsInt(answer); ok {
			return int(order)
		}
		return pkgspec.CompareLoosely(a, b)
	}}
}

// meets reports whether a package is in an inventory, in a version that the target accepts.
func (m manager) meets(ctx context.Context, matcher pkgspec.Matcher, inv pkgjob.Inventory, t pkgspec.Target) bool {
	return matcher.Any(m.versionsOf(ctx, inv, t.Name), t.Version)
}

// failure turns the error of a change into the state's result, which keeps what was changed before it.
func failure(err error, doing string) module.Result {
	withInfo, ok := errors.AsType[*module.Error](err)
	if !ok || withInfo.Info.Len() == 0 {
		return module.Failedf("An error was encountered while %s: %s", doing, err)
	}
	rest := withInfo.Info.Copy()
	rest.Delete("changes")
	return module.Failed(module.ErrorWithInfo(withInfo.Unwrap().Error(), rest).Error()).WithChanges(withInfo.Info.GetDict("changes"))
}

func isEmptyList(v value.Value) bool {
	items, isList := value.Items(v)
	return isList && len(items) == 0
}

func list(names []string) string { return strings.Join(names, ", ") }

func sortedList(names []string) string { return list(slices.Sorted(slices.Values(names))) }

// describe lists targets with their versions.
func describe(targets pkgspec.Targets) string {
	texts := make([]string, len(targets))
	for i, t := range targets {
		texts[i] = t.String()
	}
	return list(texts)
}

func countOf(n int) string {
	if n == 1 {
		return "1 targeted package was"
	}
	return fmt.Sprintf("%d targeted packages were", n)
}

// partition divides items into those that fit and the rest.
func partition[S ~[]T, T any](items S, fits func(T) bool) (yes, no S) {
	for _, item := range items {
		if fits(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

func change(old, now string) *value.Dict { return value.DictOf("new", now, "old", old) }
