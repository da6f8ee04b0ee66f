package sls

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"pinch/internal/render"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// builder renders SLS files into one body of high data.
type builder struct {
	tree      *Tree
	selection Selection
	rendered  map[[2]string]bool // by environment and name
	problems  []string
}

func (t *Tree) newBuilder(selection Selection) *builder {
	return &builder{tree: t, selection: selection, rendered: map[[2]string]bool{}}
}

func (b *builder) failf(format string, args ...any) {
	b.problems = append(b.problems, fmt.Sprintf(format, args...))
}

// ok records an error of the file server as a problem.
func (b *builder) ok(err error) bool {
	if err != nil {
		b.failf("%s", err)
	}
	return err == nil
}

// High renders the selected SLS files and all that they include.
func (t *Tree) High(ctx context.Context, selection Selection) (high *value.Dict, problems []string) {
	t.variables = render.OwnVariables(t.env)
	b, high := t.newBuilder(selection), value.NewDict()
	for _, part := range selection {
		for _, pattern := range part.Names {
			if known, err := t.hasEnv(ctx, part.Saltenv); b.ok(err) && !known {
				b.failf("No matching salt environment for environment '%s' found", part.Saltenv)
			}
			names, err := t.expand(ctx, part.Saltenv, pattern)
			b.ok(err)
			for _, name := range names {
				file, found := b.file(ctx, part.Saltenv, name)
				if !found {
					b.failf("No matching sls found for '%s' in env '%s'", name, part.Saltenv)
				}
				b.merge(high, file)
			}
		}
	}
	splitExtensions(high)
	return high, b.problems
}

// HighOf renders one file that is not on the file server, and all that it includes.
func (t *Tree) HighOf(ctx context.Context, src render.Source) (high *value.Dict, problems []string) {
	b := t.newBuilder(nil)
	high = b.source(ctx, src)
	return high, b.problems
}

// file returns the high data of an SLS with its includes, or nil if it has been rendered before.
func (b *builder) file(ctx context.Context, saltenv, name string) (high *value.Dict, found bool) {
	if b.rendered[[2]string{saltenv, name}] {
		return nil, true
	}
	src, err := b.tree.fetchSLS(ctx, saltenv, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false
	}
	b.rendered[[2]string{saltenv, name}] = true
	if err != nil {
		b.failf("Cannot fetch SLS '%s:%s': %s", saltenv, name, err)
		return nil, true
	}
	return b.source(ctx, src), true
}

func (b *builder) source(ctx context.Context, src render.Source) *value.Dict {
	data, err := b.tree.render(ctx, src)
	if err != nil {
		b.failf("Rendering SLS '%s:%s' failed: %s", src.Saltenv, src.SLS, err)
	}
	if err != nil || !value.Truth(data) {
		return value.NewDict()
	}
	high, ok := data.(*value.Dict)
	if !ok {
		b.failf("SLS %s does not render to a dictionary", src.SLS)
		return value.NewDict()
	}

	includes, isList := high.Get("include").(*value.List)
	if isList {
		high.Delete("include")
	} else if high.Has("include") {
		b.failf("Include Declaration in SLS %s is not formed as a list", src.SLS)
	}
	own := b.normalize(high, src)
	if isList {
		for _, include := range includes.Items {
			b.include(ctx, high, src, include)
		}
	}
	b.tree.assignOrders(own)
	return high
}

// include adds to high what one entry of the include list of from names.
func (b *builder) include(ctx context.Context, high *value.Dict, from render.Source, entry value.Value) {
	saltenv, content, qualified := compile.FirstEntry(entry)
	if !qualified {
		saltenv, content = from.Saltenv, entry
	}
	written := value.String(content)
	if known, err := b.tree.hasEnv(ctx, saltenv); !b.ok(err) {
		return
	} else if !known {
		b.failf("Nonexistent saltenv '%s' found in include of '%s' within SLS '%s:%s'", saltenv, written, from.Saltenv, from.SLS)
		return
	}
	pattern, ok := absoluteName(written, from)
	if !ok {
		b.failf("Attempted relative include of '%s' within SLS '%s:%s' goes beyond top level package ", written, from.Saltenv, from.SLS)
		return
	}
	names, err := b.tree.expand(ctx, saltenv, pattern)
	b.ok(err)
	for _, name := range names {
		included, found := b.file(ctx, saltenv, name)
		switch {
		case found:
			markIncluded(included, from.SLS)
			b.merge(high, included)
		case b.selection.index(saltenv) >= 0:
			b.failf("Specified SLS %s in saltenv %s is not available on the salt master or through a configured fileserver", name, saltenv)
		default:
			b.failf("Unknown include: Specified SLS %[1]s: %[2]s is not available on the salt master in saltenv(s): %[1]s ", saltenv, name)
		}
	}
}

// absoluteName resolves the leading dots of an include: one is the folder of the including file.
func absoluteName(name string, from render.Source) (string, bool) {
	rest := strings.TrimLeft(name, ".")
	levels := len(name) - len(rest)
	if levels == 0 {
		return name, true
	}
	parts := strings.Split(from.SLS, ".")
	if strings.HasSuffix(from.Name, "/init.sls") && parts[len(parts)-1] != "init" {
		parts = append(parts, "init")
	}
	if levels > len(parts) {
		return "", false
	}
	return strings.Join(append(parts[:len(parts)-levels], rest), "."), true
}

func markIncluded(high *value.Dict, includer string) {
	for _, content := range high.All() {
		if body, ok := content.(*value.Dict); ok {
			appendTo(body, "__sls_included_from__", value.Str(includer))
		}
	}
}

// appendTo appends to the list under key, which it makes if need be.
func appendTo(d *value.Dict, key string, items ...value.Value) {
	list, ok := d.Get(key).(*value.List)
	if !ok {
		list = value.NewList()
		d.Set(key, list)
	}
	list.Append(items...)
}

func (b *builder) merge(high, addition *value.Dict) {
	for _, key := range []string{"__extend__", "__exclude__"} {
		if addition.Has(key) {
			appendTo(high, key, value.Listify(addition.Delete(key))...)
		}
	}
	for id, content := range addition.All() {
		if earlier, taken := high.Lookup(id); taken && !value.Equal(earlier, content) {
			b.failf("Detected conflicting IDs, SLS IDs need to be globally unique.\n"+
				"    The conflicting ID is '%s' and is found in SLS '%s' and SLS '%s'", value.String(id), origin(earlier), origin(content))
		}
		high.Store(id, content)
	}
}

func origin(content value.Value) string {
	body, _ := content.(*value.Dict)
	return body.GetStr("__env__") + ":" + body.GetStr("__sls__")
}

// splitExtensions leaves one entry in __extend__ for each distinct extension of an ID.
func splitExtensions(high *value.Dict) {
	if !high.Has("__extend__") {
		return
	}
	split, seen := value.NewList(), map[string][]value.Value{}
	for _, extension := range value.Listify(high.Get("__extend__")) {
		bodies, _ := extension.(*value.Dict)
		for id, body := range bodies.All() {
			if name := value.String(id); !value.Contains(seen[name], body) {
				seen[name] = append(seen[name], body)
				split.Append(value.DictOf(id, body))
			}
		}
	}
	high.Set("__extend__", split)
}
