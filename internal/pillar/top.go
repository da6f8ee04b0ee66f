package pillar

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/match"
	"pinch/internal/value"
)

// assignment is what the top files give this minion in one environment.
type assignment struct {
	saltenv  string
	patterns []string
}

// target is one entry of a top file.
type target struct {
	expression    value.Value
	matcher       string
	order         int
	ignoreMissing bool
	patterns      []string
}

func (c *compiler) assignments(ctx context.Context) []assignment {
	minion := match.New(c.env.Config, c.env.Grains, c.env.Pillar)
	var assigned []assignment
	for saltenv, body := range c.mergedTops(ctx).Fields() {
		if c.pillarenv != "" && saltenv != c.pillarenv {
			continue
		}
		a := assignment{saltenv: saltenv}
		for _, t := range c.targets(saltenv, body.(*value.Dict)) {
			matched, err := minion.Matches(t.expression, t.matcher, "")
			if err != nil {
				c.env.Log.Error("A target in the pillar top file is not valid", "target", value.String(t.expression), "error", err)
			}
			for _, pattern := range t.patterns {
				if t.ignoreMissing {
					c.optional[slsID{saltenv, pattern}] = true
				}
				if matched && !slices.Contains(a.patterns, pattern) {
					a.patterns = append(a.patterns, pattern)
				}
			}
		}
		assigned = append(assigned, a)
	}
	return assigned
}

// targets returns an environment's entries, sorted by their order option.
func (c *compiler) targets(saltenv string, body *value.Dict) []target {
	var targets []target
	for expression, entry := range body.All() {
		items, ok := value.Items(entry)
		if !ok {
			c.failf("Error encountered while rendering pillar top file. The target '%s' in environment '%s' must hold a list.", value.String(expression), saltenv)
		}
		t := target{expression: expression, matcher: "compound"}
		for _, item := range items {
			switch item := item.(type) {
			case value.Str:
				t.patterns = append(t.patterns, string(item))
			case *value.Dict:
				t.matcher = cmp.Or(item.GetStr("match"), t.matcher)
				t.ignoreMissing = t.ignoreMissing || item.GetBool("ignore_missing")
				if item.Has("order") {
					t.order, _ = strconv.Atoi(item.GetStr("order"))
				}
			}
		}
		targets = append(targets, t)
	}
	slices.SortStableFunc(targets, func(a, b target) int { return cmp.Compare(a.order, b.order) })
	return targets
}

// mergedTops maps each environment to its targets. A later file replaces an earlier one's entry for the same target.
func (c *compiler) mergedTops(ctx context.Context) *value.Dict {
	merged := value.NewDict()
	for _, source := range c.topEnvironments() {
		for _, top := range c.topFiles(ctx, source) {
			for saltenv, body := range top.Fields() {
				targets, ok := body.(*value.Dict)
				if !ok {
					c.failf("Error encountered while rendering pillar top file. The environment '%s' must hold a dictionary of targets.", saltenv)
				}
				if !merged.Has(saltenv) {
					merged.Set(saltenv, value.NewDict())
				}
				merged.GetDict(saltenv).Update(targets)
			}
		}
	}
	return merged
}

// topEnvironments returns the environments whose top files count.
func (c *compiler) topEnvironments() []string {
	switch {
	case c.pillarenv != "":
		return []string{c.pillarenv}
	case c.env.Config.Str("pillar_source_merging_strategy") == "none":
		return []string{cmp.Or(c.saltenv, "base")}
	}
	names := []string{"base"}
	for name := range c.roots.Fields() {
		if name != "base" {
			names = append(names, name)
		}
	}
	return names
}

// topFiles renders an environment's top file and those that it includes.
func (c *compiler) topFiles(ctx context.Context, saltenv string) []*value.Dict {
	name := strings.TrimPrefix(strings.TrimPrefix(cmp.Or(c.env.Config.Str("state_top"), "top.sls"), "salt://"), "/")
	src, err := c.read(ctx, saltenv, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var primary *value.Dict
	if err == nil {
		primary, err = c.renderDict(ctx, src)
	}
	if err != nil {
		c.failf("Rendering Primary Top file failed, render error:\n%v", err)
		return nil
	}
	tops := []*value.Dict{primary}
	for _, name := range value.Strings(primary.Delete("include")) {
		var included *value.Dict
		src, err := c.readSLS(ctx, saltenv, name)
		if err == nil {
			included, err = c.renderDict(ctx, src)
		}
		if err == nil {
			included.Delete("include")
			tops = append(tops, included)
		} else if errors.Is(err, fs.ErrNotExist) && src.Path == "" {
			c.env.Log.Error("The pillar top file includes a file that does not exist", "include", name, "saltenv", saltenv)
		} else {
			c.failf("Rendering Top file %s failed, render error:\n%v", name, err)
		}
	}
	return tops
}
