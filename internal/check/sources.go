package check

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"pinch/internal/render"
)

// sources reads the templates that a state renders.
func (c *checker) sources(ctx context.Context, s *state) {
	engine := s.arg("template")
	if engine.key == "" && slices.Contains([]string{"file.append", "file.prepend", "file.blockreplace"}, s.fullName()) {
		engine = &node{text: "jinja"} // their default
	}
	switch at := s.file.at(engine.line); {
	case engine.text == "jinja":
	case engine.text == "py":
		c.add(at, Python, "renderer", "py", "")
	case render.IsSaltEngine(engine.text):
		c.add(at, Fallback, "renderer", engine.text, "")
		return
	case !isComputed(engine.text):
		return
	}
	for _, given := range s.sourceArgs() {
		found, as := c.sourceFiles(s, given)
		for _, key := range found {
			if engine.text != "py" {
				c.template(ctx, key, max(as, roleFor(engine.text)))
			} else if f := c.open(ctx, key); f != nil {
				c.python(f, "")
			}
		}
	}
}

func (s *state) sourceArgs() []*node {
	args := slices.DeleteFunc(slices.Clone(s.args), func(n *node) bool { return n.key != "source" && n.key != "sources" })
	if len(args) == 0 && s.module == "cmd" && strings.HasSuffix(s.function, "script") {
		name := s.arg("name")
		return []*node{{text: cmp.Or(name.text, s.id), line: cmp.Or(name.line, s.line)}}
	}
	return args
}

func roleFor(engine string) role {
	if engine == "jinja" {
		return source
	}
	return guessed
}

// under returns the files in a folder whose path may have computed parts.
func (c *checker) under(from *file, dir string) []fileKey {
	var found []fileKey
	pieces := append(literalPieces(strings.TrimSuffix(withUsualVariables(from, dir), "/")+"/"), "")
	for _, name := range c.listings[from.saltenv] {
		if fits(name, pieces) {
			found = append(found, fileKey{from.saltenv, name})
		}
	}
	return found
}

// sourceFiles also tries the texts in a call such as files_switch(['a.conf']) as the ends of paths.
func (c *checker) sourceFiles(s *state, given *node) (found []fileKey, as role) {
	as, first := source, ""
	given.each(func(n *node) {
		url, query, _ := strings.Cut(n.text, "?saltenv=")
		name, onServer := strings.CutPrefix(url, "salt://")
		if n.text == "" || (query != "" && query != s.file.saltenv) {
			return
		}
		if first == "" {
			first = name
		}
		if s.function == "recurse" && !strings.HasSuffix(name, closing) {
			found = append(found, c.under(s.file, name)...)
		} else if onServer {
			found = append(found, c.matching(s.file, name)...)
		}
		if isComputed(name) {
			as = guessed
			root, _, _ := strings.Cut(s.file.name, "/")
			for _, word := range n.words {
				word = strings.TrimLeft(strings.TrimPrefix(word, "salt://"), "/")
				found = slices.Concat(found, c.matching(s.file, word), c.matching(s.file, root+computed("")+"/"+word))
			}
		}
	})
	if len(found) == 0 && first != "" {
		c.notFound(s.file.at(given.line), withoutCredentials(first))
	}
	return found, as
}

func withoutCredentials(name string) string {
	if scheme, _, isURL := strings.Cut(name, "://"); isURL {
		return "from " + scheme
	}
	return name
}

func (c *checker) notFound(at Place, name string) {
	if isComputed(name) {
		c.add(at, Unseen, "template", "with a computed path", "")
	} else {
		c.add(at, Unseen, "template", name, "it is not in this tree")
	}
}

// matching returns the files that a path with computed parts may stand for. It needs a piece of the file's name.
func (c *checker) matching(from *file, name string) []fileKey {
	for _, candidate := range []string{withUsualVariables(from, name), name} {
		pieces := literalPieces(strings.TrimPrefix(candidate, "/"))
		if strings.Trim(strings.Join(literalPieces(path.Base(candidate)), ""), "./") == "" {
			continue
		}
		var found []fileKey
		for _, listed := range c.listings[from.saltenv] {
			if fits(listed, pieces) {
				found = append(found, fileKey{from.saltenv, listed})
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// withUsualVariables fills in Salt's variables for a file's folder, and tplroot as formulas define it.
func withUsualVariables(from *file, name string) string {
	dir := path.Dir(from.name)
	root, _, _ := strings.Cut(dir, "/")
	return path.Clean(strings.NewReplacer(computed("tpldir"), dir, computed("slspath"), dir, computed("tplroot"), root).Replace(name))
}

// fits reports whether text is the pieces with anything between them.
func fits(text string, pieces []string) bool {
	last := len(pieces) - 1
	rest, ok := strings.CutPrefix(text, pieces[0])
	if last == 0 {
		return ok && rest == ""
	}
	for i := 1; ok && i < last; i++ {
		_, rest, ok = strings.Cut(rest, pieces[i])
	}
	return ok && strings.HasSuffix(rest, pieces[last])
}
