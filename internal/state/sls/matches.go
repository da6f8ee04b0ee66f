package sls

import (
	"context"
	"fmt"
	"slices"

	"pinch/internal/match"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Selection lists SLS names or patterns by environment, in order.
type Selection []envSelection

// envSelection is the part of a Selection in one environment.
type envSelection struct {
	Saltenv string
	Names   []string
}

func (s Selection) index(saltenv string) int {
	return slices.IndexFunc(s, func(e envSelection) bool { return e.Saltenv == saltenv })
}

// Names returns what is selected in one environment.
func (s Selection) Names(saltenv string) []string {
	if i := s.index(saltenv); i >= 0 {
		return s[i].Names
	}
	return nil
}

// in returns the part for an environment, which it adds if need be.
func (s *Selection) in(saltenv string) *envSelection {
	if s.index(saltenv) < 0 {
		*s = append(*s, envSelection{Saltenv: saltenv})
	}
	return &(*s)[s.index(saltenv)]
}

func (s *Selection) add(saltenv string, names ...string) {
	part := s.in(saltenv)
	part.Names = append(part.Names, names...)
}

// Only returns the part of s whose names are in allowed.
func (s Selection) Only(allowed []string) Selection {
	var kept Selection
	for _, part := range s {
		for _, name := range part.Names {
			if slices.Contains(allowed, name) {
				kept.add(part.Saltenv, name)
			}
		}
	}
	return kept
}

// Matches returns what a merged top file and the master's tops assign to this minion.
func (t *Tree) Matches(ctx context.Context, top *value.Dict) (Selection, error) {
	var selection Selection
	for saltenv := range top.Fields() {
		if only := t.env.Config.Str("saltenv"); only != "" && only != saltenv {
			continue
		}
		if err := t.matchTargets(ctx, &selection, saltenv, top.GetDict(saltenv)); err != nil {
			return nil, err
		}
	}
	external, err := t.masterTops(ctx)
	for saltenv, names := range external.Fields() {
		part := selection.in(saltenv)
		if t.env.Config.Bool("master_tops_first") {
			part.Names = appendNew(value.Strings(names), part.Names)
		} else {
			part.Names = appendNew(part.Names, value.Strings(names))
		}
	}
	return selection, err
}

func (t *Tree) matchTargets(ctx context.Context, selection *Selection, saltenv string, targets *value.Dict) error {
	for target, content := range targets.All() {
		entries := value.Listify(content)
		if !t.isTarget(target, entries) {
			continue
		}
		selection.add(saltenv)
		for _, entry := range entries {
			if err := t.selectEntry(ctx, selection, saltenv, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// isTarget reports whether a target names this minion. As in Salt, one that cannot be read names nobody.
func (t *Tree) isTarget(target value.Value, entries []value.Value) bool {
	kind := "compound"
	for _, entry := range entries {
		if options, _ := entry.(*value.Dict); options.Has("match") {
			kind = options.GetStr("match")
		}
	}
	matched, err := match.New(t.env.Config, t.env.Grains, t.env.Pillar).Matches(target, kind, ":")
	if err != nil {
		t.env.Log.Error("Cannot match a target of the top file", "target", value.String(target), "error", err)
	}
	return matched
}

// selectEntry reads an SLS name, "environment: name", or a subfilter with further targets.
func (t *Tree) selectEntry(ctx context.Context, selection *Selection, saltenv string, entry value.Value) error {
	if name, ok := entry.(value.Str); ok {
		selection.add(saltenv, string(name))
	}
	options, _ := entry.(*value.Dict)
	for key, content := range options.Fields() {
		var err error
		switch key {
		case "match":
		case "subfilter":
			err = t.matchTargets(ctx, selection, saltenv, options.GetDict(key))
		default:
			var known bool
			if known, err = t.hasEnv(ctx, key); known {
				selection.add(key, value.Strings(content)...)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) masterTops(ctx context.Context) (*value.Dict, error) {
	if !usesMaster(t.env) {
		if t.env.Config.Bool("master_tops") {
			return nil, module.Errorf("Pinch does not support master_tops without a master")
		}
		return nil, nil
	}
	id := t.env.Config.Str("id")
	opts := t.env.Config.With(value.DictOf("grains", t.env.Grains)).Dict()
	answer, err := t.env.Master.Request(ctx, "_master_tops", value.DictOf("id", id, "opts", opts))
	if err != nil {
		return nil, fmt.Errorf("cannot get the master's tops: %w", err)
	}
	tops, _ := answer.(*value.Dict)
	return tops, nil
}
