package filestate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pinch/internal/diff"
	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/pyre"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// textSourceArgs name templates whose text goes into a file. As in Salt, their hashes are not checked.
type textSourceArgs struct {
	Source       string      `salt:"source,default=None"`
	SourceHash   value.Value `salt:"source_hash,default=None"`
	Template     value.Value `salt:"template,default=jinja"`
	Sources      []string    `salt:"sources,default=None"`
	SourceHashes value.Value `salt:"source_hashes,default=None"`
	Defaults     *value.Dict `salt:"defaults,default=None"`
	Context      *value.Dict `salt:"context,default=None"`
}

// missingTemplateError holds the source, which Salt makes the name of the result.
type missingTemplateError string

func (e missingTemplateError) Error() string { return "Failed to load template file " + string(e) }

func refusedText(err error) (module.Result, error) {
	if source, ok := errors.AsType[missingTemplateError](err); ok {
		return module.Failed(err.Error()).With("name", string(source)), nil
	}
	return refused(err)
}

func (a textSourceArgs) texts(ctx context.Context, env *module.Env) (texts []string, err error) {
	switch {
	case a.Source != "" && len(a.Sources) > 0:
		return nil, errors.New("source and sources are mutually exclusive")
	case value.Truth(a.SourceHash) && value.Truth(a.SourceHashes):
		return nil, errors.New("source_hash and source_hashes are mutually exclusive")
	case a.Source != "":
		a.Sources = []string{a.Source}
	}
	template := fileops.Template{Engine: value.String(a.Template), Defaults: a.Defaults, Context: a.Context, Saltenv: env.DefaultSaltenv()}
	for _, url := range a.Sources {
		path, err := fileops.Source{URL: url, Saltenv: template.Saltenv}.Fetch(ctx, env, fileops.Sum{})
		if err != nil {
			return nil, err
		}
		if path == "" || !value.Truth(a.Template) {
			return nil, missingTemplateError(fileops.Redact(url))
		}
		rendered, err := template.Render(ctx, env, fileops.FileContent(url, path), nil)
		if err != nil {
			return nil, err
		}
		texts = append(texts, rendered.Text())
	}
	return texts, nil
}

type additionArgs struct {
	Name     module.Path `salt:"name"`
	Text     value.Value `salt:"text,default=None"`
	MakeDirs bool        `salt:"makedirs,default=False"`
	textSourceArgs
}

// addition is how append and prepend differ.
type addition struct {
	function, done string
	showChanges    bool
	// lacking returns the lines to add to a text, out of chunks.
	lacking func(text string, chunks []string) ([]string, error)
	add     func(text string, lines ...string) string
	save    func(file *textedit.File, lines ...string) error
	diff    func(before, after string) string
}

func (a additionArgs) run(ctx context.Context, env *module.Env, how addition) (module.Result, error) {
	if err := needAbsolute(a.Name, how.function); err != nil {
		return refused(err)
	}
	name := string(a.Name)
	if env.Test && !pypath.Exists(name) {
		return pendingf(value.DictOf("new", name), "File %s is set to be created", name)
	}
	if !a.MakeDirs && !pypath.IsDir(pypath.Dir(name)) {
		return failedf("%s: file not found", name)
	}
	chunks, err := a.texts(ctx, env)
	if err != nil {
		return refusedText(err)
	}
	if chunks == nil && value.IsNone(a.Text) {
		return failedf("No text found to %s. Nothing %s", how.function, strings.ToLower(how.done))
	}
	if chunks == nil {
		chunks = textsOf(a.Text)
	}
	file, err := textedit.OpenOrNew(name)
	if err != nil {
		return refused(err)
	}
	if file.Binary() {
		return module.Result{}, module.Invalidf("Cannot perform string replacements on a binary file: %s", name)
	}
	lines, err := how.lacking(file.Text, chunks)
	if err != nil {
		return module.Result{}, err
	}
	return how.carryOut(ctx, env, file, lines)
}

func (how addition) carryOut(ctx context.Context, env *module.Env, file *textedit.File, lines []string) (module.Result, error) {
	text := how.add(file.Text, lines...)
	if !env.Test && (len(lines) > 0 || !file.Exists()) {
		if err := fileops.MakeDirs(ctx, env, pypath.Dir(file.Path), fileops.Owner{}, ""); err != nil {
			return refused(err)
		}
		if err := how.save(file, lines...); err != nil {
			return refused(err)
		}
	}
	if len(lines) == 0 {
		return unchangedf("File %s is in correct state", file.Path)
	}
	changes := value.DictOf("diff", fileops.HiddenDiff)
	if how.showChanges {
		changes.Set("diff", how.diff(file.Text, text))
	}
	if env.Test {
		return pendingf(changes, "File %s is set to be updated", file.Path)
	}
	return changedf(changes, "%s %d lines", how.done, len(lines))
}

// linesLacking returns the lines of the chunks that has does not find in text.
func linesLacking(has func(text, chunk string) (bool, error)) func(string, []string) ([]string, error) {
	return func(text string, chunks []string) (lines []string, err error) {
		for _, chunk := range chunks {
			found, err := has(text, chunk)
			if err != nil {
				return nil, err
			}
			if !found {
				lines = append(lines, textedit.BareLines(chunk)...)
			}
		}
		return lines, nil
	}
}

type appendArgs struct {
	additionArgs
	IgnoreWhitespace bool `salt:"ignore_whitespace,default=True"`
	ShowChanges      bool `salt:"show_changes,default=True"`
}

// appendText adds each text to the end of a file, unless the file has it anywhere.
func appendText(ctx context.Context, env *module.Env, a appendArgs) (module.Result, error) {
	has := hasExactly
	if a.IgnoreWhitespace {
		has = textedit.HasLines
	}
	return a.run(ctx, env, addition{"append", "Appended", a.ShowChanges, linesLacking(has), textedit.Append, (*textedit.File).Append, appendDiff})
}

// hasExactly also reads the chunk as a regular expression, which is all that Salt does.
func hasExactly(text, chunk string) (bool, error) {
	if strings.Contains(withLF(text), withLF(chunk)) {
		return true, nil
	}
	found, _ := textedit.Search(chunk, pyre.Bytes|pyre.Multiline, text)
	return found, nil
}

func withLF(text string) string { return textedit.Terminated(textedit.BareLines(text), "\n") }

// appendDiff has the form that Salt's has here: an empty line after each heading, and no ending on the last line.
func appendDiff(before, after string) string {
	lines := diff.Lines(textedit.Diff(withLF(before), withLF(after)))
	for i, line := range lines {
		if i < 2 || strings.HasPrefix(line, "@@") {
			lines[i] += "\n"
		}
	}
	return strings.TrimSuffix(strings.Join(lines, ""), "\n")
}

type prependArgs struct {
	additionArgs
	Header      bool `salt:"header,default=None"`
	ShowChanges bool `salt:"show_changes,default=True"`
}

// prependText adds each text to the start of a file, unless the file has it anywhere. With header, the texts must be
// the file's first lines.
func prependText(ctx context.Context, env *module.Env, a prependArgs) (module.Result, error) {
	lacking := linesLacking(textedit.HasLines)
	if a.Header {
		lacking = headerLacking
	}
	return a.run(ctx, env, addition{"prepend", "Prepended", a.ShowChanges, lacking, textedit.Prepend, savePrepended, textedit.Diff})
}

func savePrepended(file *textedit.File, lines ...string) error {
	return file.Save(textedit.Prepend(file.Text, lines...))
}

func headerLacking(text string, chunks []string) (header []string, _ error) {
	for _, chunk := range chunks {
		header = append(header, textedit.BareLines(chunk)...)
	}
	if lines := textedit.BareLines(text); slices.Equal(header, lines[:min(len(header), len(lines))]) {
		return nil, nil
	}
	return header, nil
}
