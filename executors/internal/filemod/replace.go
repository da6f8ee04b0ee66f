package filemod

import (
	"context"
	"os"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/pyre"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type replaceArgs struct {
	Path              module.Path    `salt:"path"`
	Pattern           string         `salt:"pattern"`
	Repl              value.Value    `salt:"repl"`
	Count             int            `salt:"count,default=0"`
	Flags             value.Value    `salt:"flags,default=8"`
	_                 module.Ignored `salt:"bufsize,default=1"`
	AppendIfNotFound  bool           `salt:"append_if_not_found,default=False"`
	PrependIfNotFound bool           `salt:"prepend_if_not_found,default=False"`
	NotFoundContent   *string        `salt:"not_found_content,default=None"`
	Backup            value.Value    `salt:"backup,default=.bak"`
	DryRun            bool           `salt:"dry_run,default=False"`
	SearchOnly        bool           `salt:"search_only,default=False"`
	ShowChanges       bool           `salt:"show_changes,default=True"`
	IgnoreIfMissing   bool           `salt:"ignore_if_missing,default=False"`
	_                 module.Ignored `salt:"preserve_inode,default=True"`
	BackslashLiteral  bool           `salt:"backslash_literal,default=False"`
	Encoding          string         `salt:"encoding,default=None"`
}

// replace substitutes repl for the matches of a regular expression in a file, and returns the diff.
// All else stays byte for byte, and the old content is kept under the suffix backup.
func replace(_ context.Context, _ *module.Env, a replaceArgs) (value.Value, error) {
	path := pypath.Real(string(a.Path))
	if a.IgnoreIfMissing && !pypath.Exists(path) {
		return value.False, nil
	}
	file, err := openText(path, a.Encoding)
	if err != nil {
		return nil, err
	}
	edit, err := a.replacement()
	if err != nil {
		return nil, err
	}
	if a.SearchOnly {
		found, err := textedit.Search(edit.Pattern, edit.Flags, file.Text)
		return value.Bool(found), err
	}
	edited, err := edit.Apply(file.Text)
	if err != nil {
		return nil, err
	}
	if edited != file.Text && !a.DryRun {
		if err := save(a.Path, file, edited, a.Backup); err != nil {
			return nil, err
		}
		if err := linkBackup(string(a.Path), a.Backup); err != nil {
			return nil, err
		}
	}
	return outcome(file.Text, edited, a.ShowChanges), nil
}

func (a replaceArgs) replacement() (textedit.Replacement, error) {
	edit := textedit.Replacement{
		Pattern: a.Pattern, Template: value.String(a.Repl), Fallback: value.String(a.Repl), Count: a.Count,
		Literal: a.BackslashLiteral, Append: a.AppendIfNotFound, Prepend: a.PrependIfNotFound,
	}
	if a.SearchOnly && (edit.Append || edit.Prepend) {
		return edit, module.Invalidf("search_only cannot be used with append/prepend_if_not_found")
	}
	if edit.Append && edit.Prepend {
		return edit, module.Invalidf("Only one of append and prepend_if_not_found is permitted")
	}
	if a.NotFoundContent != nil {
		edit.Fallback = *a.NotFoundContent
	}
	var err error
	if edit.Flags, err = pyre.FlagsOf(a.Flags); a.Encoding == "" {
		edit.Flags |= pyre.Bytes
	}
	return edit, err
}

// openText reads a file that is to be edited, and refuses a binary one unless its encoding is given.
func openText(path, encoding string) (*textedit.File, error) {
	if !pypath.Exists(path) {
		return nil, module.Invalidf("File not found: %s", path)
	}
	file, err := textedit.Open(path, encoding)
	if pypath.IsDir(path) || (err == nil && encoding == "" && file.Binary()) {
		return nil, module.Invalidf("Cannot perform string replacements on a binary file: %s", path)
	}
	if err != nil {
		return nil, module.Errorf("Unable to open file '%s'. Exception: %s", path, fileops.ErrorText(err))
	}
	return file, nil
}

// save writes an edit, and keeps the old content under a suffix unless that is false or empty.
// The file may have been opened where the given path leads, so the links on the way are checked here.
func save(given module.Path, file *textedit.File, text string, suffix value.Value) error {
	if _, err := host.FollowLinks(string(given)); err != nil {
		return module.Errorf("Unable to write file '%s'. Exception: %w", given, err)
	}
	backup := ""
	if value.Truth(suffix) {
		backup = file.Path + value.String(suffix)
	}
	if err := file.SaveWithBackup(text, backup); err != nil {
		return module.Errorf("Unable to write file '%s'. Exception: %s", file.Path, fileops.ErrorText(err))
	}
	return nil
}

// linkBackup gives a link that was edited through a twin that leads to the backup.
func linkBackup(path string, suffix value.Value) error {
	target, err := os.Readlink(path)
	twin := path + value.String(suffix)
	if err != nil || !value.Truth(suffix) || pypath.IsDir(twin) {
		return nil
	}
	return fileops.Worded(fileops.Symlink(target+value.String(suffix), twin))
}

// outcome is what an edit returns: the diff, or only whether there is one.
func outcome(before, after string, showChanges bool) value.Value {
	if showChanges {
		return value.Str(textedit.Diff(before, after))
	}
	return value.Bool(before != after)
}
