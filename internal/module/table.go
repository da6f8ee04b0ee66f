package module

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Provider supplies functions to one Salt module. Several providers may share a name, either to split a large
// module or as alternatives, such as apt and dnf for "pkg".
type Provider struct {
	Name  string
	Funcs func() []Func
	// Available says why the provider cannot work on this host, as __virtual__ does. Nil means that it always can.
	Available func(*Env) error
	// File names Salt's source file for this provider if that differs from Name. disable_modules and test.provider go by it.
	File string
}

// Table finds functions by name. It does no work until a module is asked for.
type Table struct {
	kind      Kind
	providers []Provider
	reloads   atomic.Int64

	mu     sync.Mutex
	loaded map[string]map[string]*Func
}

// newTable returns a table in which the first available provider of a function wins.
func newTable(kind Kind, providers []Provider) *Table {
	return &Table{kind: kind, providers: providers, loaded: map[string]map[string]*Func{}}
}

// Lookup returns the function "module.function", or a *NotAvailableError.
func (t *Table) Lookup(env *Env, name string) (*Func, error) {
	moduleName, _, _ := strings.Cut(name, ".")
	funcs, reason := t.load(env, moduleName)
	if fn, ok := funcs[name]; ok {
		return fn, nil
	}
	return t.borrow(env, funcs, &NotAvailableError{Name: name, Reason: reason})
}

// Has reports whether Lookup would succeed.
func (t *Table) Has(env *Env, name string) bool {
	_, err := t.Lookup(env, name)
	return err == nil
}

// Modules returns the sorted names of the modules that are available.
func (t *Table) Modules(env *Env) []string {
	var names []string
	for _, provider := range t.providers {
		if funcs, _ := t.load(env, provider.Name); len(funcs) > 0 {
			names = append(names, provider.Name)
		}
	}
	if env.Python != nil {
		for _, name := range env.Python.Modules(env, t.kind) {
			if !t.shutOut(env, name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Names returns the sorted full names of the available functions of one module.
// The fallback counts only for a module of which Pinch has nothing.
func (t *Table) Names(env *Env, moduleName string) []string {
	names := t.OwnNames(env, moduleName)
	if len(names) == 0 && fallsBack(env) && !t.turnedOff(env, moduleName) {
		return env.Python.Borrowable(env, t.kind, moduleName)
	}
	return names
}

// OwnNames is Names without the fallback.
func (t *Table) OwnNames(env *Env, moduleName string) []string {
	funcs, _ := t.load(env, moduleName)
	names := make([]string, 0, len(funcs))
	for name := range funcs {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// SaltFile returns the name of the file in which Salt has a built-in module for this host, or "" if there is none.
func (t *Table) SaltFile(env *Env, moduleName string) string {
	for _, provider := range t.providers {
		if provider.Name == moduleName && (provider.Available == nil || provider.Available(env) == nil) {
			return cmp.Or(provider.File, moduleName)
		}
	}
	return ""
}

// Reload makes the table ask its providers again whether they are available.
func (t *Table) Reload() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.loaded)
	t.reloads.Add(1)
}

// Reloads counts the calls of Reload, for those who keep what depends on the table.
func (t *Table) Reloads() int { return int(t.reloads.Load()) }

// load returns a module's built-in functions, with the custom ones over them.
func (t *Table) load(env *Env, moduleName string) (map[string]*Func, error) {
	if t.shutOut(env, moduleName) {
		return nil, nil
	}
	funcs, reason := t.loadBuiltIn(env, moduleName)
	if errors.Is(reason, errDisabled) {
		return nil, nil
	}
	if env.Python == nil {
		return funcs, reason
	}
	custom, customReason := env.Python.Funcs(env, t.kind, moduleName, funcs != nil || reason != nil)
	switch {
	case len(funcs) > 0 && len(custom) == 0:
		return funcs, nil
	case len(custom) == 0:
		return nil, cmp.Or(customReason, reason)
	}
	all := make(map[string]*Func, len(funcs)+len(custom))
	maps.Copy(all, funcs)
	maps.Copy(all, custom)
	return all, nil
}

// loadBuiltIn does not remember an unavailable module, since an earlier state may install what it lacks.
func (t *Table) loadBuiltIn(env *Env, moduleName string) (funcs map[string]*Func, reason error) {
	t.mu.Lock()
	funcs, ok := t.loaded[moduleName]
	t.mu.Unlock()
	if ok {
		return funcs, nil
	}

	// The lock is free here because Available may look up other functions.
	funcs = map[string]*Func{}
	for _, provider := range t.providers {
		if provider.Name != moduleName {
			continue
		}
		if provider.Available != nil {
			if err := provider.Available(env); err != nil {
				reason = err
				continue
			}
		}
		if t.disables(env, provider.File) {
			return nil, errDisabled
		}
		if t.kind == States {
			if err := lacksExecutor(env, moduleName); err != nil {
				return nil, err
			}
		}
		for _, fn := range provider.Funcs() {
			fn.Name = moduleName + "." + fn.Name
			if _, taken := funcs[fn.Name]; !taken {
				funcs[fn.Name] = &fn
			}
		}
	}
	if len(funcs) == 0 {
		return nil, reason
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.loaded[moduleName] = funcs
	return funcs, nil
}
