package sls

import (
	"slices"
	"strings"

	"pinch/internal/render"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// normalize brings the declarations of one rendered file into the form of high data, and returns those of its IDs.
func (b *builder) normalize(high *value.Dict, src render.Source) (bodies []*value.Dict) {
	extensions, exclusions := high.Delete("extend"), high.Delete("exclude")
	if extensions != nil {
		b.normalizeExtensions(extensions, src)
		appendTo(high, "__extend__", extensions)
	}
	if exclusions != nil {
		list, ok := value.Items(exclusions)
		if !ok {
			b.failf("Exclude Declaration in SLS %s is not formed as a list", src.SLS)
		}
		appendTo(high, "__exclude__", list...)
	}

	for key, content := range high.All() {
		id := value.String(key)
		if id == "__extend__" || id == "__exclude__" {
			continue
		}
		body, ok := content.(*value.Dict)
		if short, isText := content.(value.Str); isText && strings.Contains(string(short), ".") {
			state, function := splitFunction(string(short))
			body = value.DictOf("__sls__", src.SLS, "__env__", src.Saltenv, state, value.ListOf(function))
			high.Store(key, body)
		} else if !ok {
			b.failf("ID %s in SLS %s is not a dictionary", id, src.SLS)
			continue
		}
		for range moveFunctions(body) {
			b.failf("ID '%s' in SLS '%s' contains multiple state declarations of the same type", id, src.SLS)
		}
		stampOrigin(body, src)
		bodies = append(bodies, body)
	}
	return bodies
}

func (b *builder) normalizeExtensions(extensions value.Value, src render.Source) {
	bodies, ok := extensions.(*value.Dict)
	if !ok {
		b.failf("Extension value in SLS '%s' is not a dictionary", src.SLS)
	}
	for id, content := range bodies.Fields() {
		body, ok := content.(*value.Dict)
		if !ok {
			b.failf("Extension name '%s' in SLS '%s' is not a dictionary", id, src.SLS)
			continue
		}
		stampOrigin(body, src)
		moveFunctions(body)
	}
}

func stampOrigin(body *value.Dict, src render.Source) {
	if !body.Has("__sls__") {
		body.Set("__sls__", src.SLS)
	}
	if !body.Has("__env__") {
		body.Set("__env__", src.Saltenv)
	}
}

func splitFunction(dotted string) (state, function string) {
	state, function, _ = strings.Cut(dotted, ".")
	function, _, _ = strings.Cut(function, ".")
	return state, function
}

// moveFunctions turns "file.managed: [...]" into "file: [..., managed]", and counts the state modules that repeat.
func moveFunctions(body *value.Dict) (repeats int) {
	var seen []string
	for _, key := range value.Strings(value.Tuple(body.Keys())) {
		args, ok := body.Get(key).(*value.List)
		if !ok || strings.HasPrefix(key, "_") {
			continue
		}
		state, function := splitFunction(key)
		if slices.Contains(seen, state) {
			repeats++
			continue
		}
		seen = append(seen, state)
		if state != key {
			body.Delete(key)
			// A new list, since an alias in the YAML may share this one with another state.
			body.Set(state, value.NewList(append(slices.Clip(args.Items), value.Str(function))...))
		}
	}
	return repeats
}

// assignOrders gives each declaration without an order the next one, so that states run as they are written.
func (t *Tree) assignOrders(bodies []*value.Dict) {
	if !t.env.Config.Bool("state_auto_order") {
		return
	}
	isOrder := func(arg value.Value) bool {
		keyword, _, _ := compile.FirstEntry(arg)
		return keyword == "order"
	}
	for _, body := range bodies {
		for state, content := range body.Fields() {
			args, ok := content.(*value.List)
			if ok && !strings.HasPrefix(state, "_") && !slices.ContainsFunc(args.Items, isOrder) {
				args.Append(value.DictOf("order", t.nextOrder))
				t.nextOrder++
			}
		}
	}
}
