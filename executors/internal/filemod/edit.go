package filemod

import (
	"context"
	"slices"
	"strings"
	"time"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type blockreplaceArgs struct {
	Path              module.Path `salt:"path"`
	MarkerStart       string      `salt:"marker_start,default=#-- start managed zone --"`
	MarkerEnd         string      `salt:"marker_end,default=#-- end managed zone --"`
	Content           string      `salt:"content,default=''"`
	AppendIfNotFound  bool        `salt:"append_if_not_found,default=False"`
	PrependIfNotFound bool        `salt:"prepend_if_not_found,default=False"`
	Backup            value.Value `salt:"backup,default=.bak"`
	DryRun            bool        `salt:"dry_run,default=False"`
	ShowChanges       bool        `salt:"show_changes,default=True"`
	AppendNewline     *bool       `salt:"append_newline,default=False"`
	InsertBeforeMatch string      `salt:"insert_before_match,default=None"`
	InsertAfterMatch  string      `salt:"insert_after_match,default=None"`
}

// blockreplace replaces the lines between two markers in a file, and returns the diff.
func blockreplace(_ context.Context, _ *module.Env, a blockreplaceArgs) (value.Value, error) {
	places := []bool{a.AppendIfNotFound, a.PrependIfNotFound, a.InsertBeforeMatch != "", a.InsertAfterMatch != ""}
	if first := slices.Index(places, true); slices.Contains(places[first+1:], true) {
		return nil, module.Invalidf(
			"Only one of append_if_not_found, prepend_if_not_found, insert_before_match, and insert_after_match is permitted")
	}
	file, err := openText(string(a.Path), "")
	if err != nil {
		return nil, err
	}
	block := textedit.Block{
		Start: a.MarkerStart, End: a.MarkerEnd, Content: a.Content, EndOnNewLine: !strings.HasSuffix(a.Content, "\n"),
		Append: a.AppendIfNotFound, Prepend: a.PrependIfNotFound, Before: a.InsertBeforeMatch, After: a.InsertAfterMatch,
	}
	if a.AppendNewline != nil {
		block.EndOnNewLine = *a.AppendNewline
	}
	edited, err := block.Apply(file.Text)
	if err == nil && edited != file.Text && !a.DryRun {
		err = save(a.Path, file, edited, a.Backup)
	}
	if err != nil {
		return nil, err
	}
	return outcome(file.Text, edited, a.ShowChanges), nil
}

type lineArgs struct {
	Path        module.Path `salt:"path"`
	Content     *string     `salt:"content,default=None"`
	Match       string      `salt:"match,default=None"`
	Mode        string      `salt:"mode,default=None"`
	Location    string      `salt:"location,default=None"`
	Before      string      `salt:"before,default=None"`
	After       string      `salt:"after,default=None"`
	ShowChanges bool        `salt:"show_changes,default=True"`
	Backup      bool        `salt:"backup,default=False"`
	Quiet       bool        `salt:"quiet,default=False"`
	Indent      bool        `salt:"indent,default=True"`
}

// line inserts, ensures, replaces or deletes one line of a file. It returns the diff, or False if there is none.
func line(_ context.Context, env *module.Env, a lineArgs) (value.Value, error) {
	path := pypath.Real(string(a.Path))
	if !pypath.IsFile(path) {
		if a.Quiet {
			return value.False, nil
		}
		return nil, module.Errorf(`File "%s" does not exists or is not a file.`, path)
	}
	edit, err := a.edit()
	if err != nil {
		return nil, err
	}
	file, err := textedit.Open(path, "")
	if err != nil {
		return nil, fileops.Worded(err)
	}
	edited, err := edit.Apply(file.Text)
	if err != nil || edited == file.Text {
		return value.False, err
	}
	var suffix value.Value
	if a.Backup {
		suffix = value.Str(time.Now().Format(".2006-01-02-15-04-05"))
	}
	if !env.Test {
		err = save(a.Path, file, edited, suffix)
	}
	return outcome(file.Text, edited, a.ShowChanges), err
}

func (a lineArgs) edit() (textedit.LineEdit, error) {
	edit := textedit.LineEdit{
		Mode: strings.ToLower(a.Mode), Match: a.Match, Location: a.Location, Before: a.Before, After: a.After, Indent: a.Indent,
	}
	switch {
	case edit.Mode == "":
		return edit, module.Errorf("Mode was not defined. How to process the file?")
	case !slices.Contains([]string{"insert", "ensure", "delete", "replace"}, edit.Mode):
		return edit, module.Errorf(`Unknown mode: "%s"`, edit.Mode)
	case a.Content != nil:
		edit.Content = *a.Content
	case edit.Mode != "delete":
		return edit, module.Errorf(`Content can only be empty if mode is "delete"`)
	}
	return edit, nil
}

type commentArgs struct {
	Path   module.Path `salt:"path"`
	Regex  string      `salt:"regex"`
	Char   string      `salt:"char,default=#"`
	Backup value.Value `salt:"backup,default=.bak"`
}

// comment puts a comment character before the lines that a regular expression matches.
func comment(ctx context.Context, env *module.Env, a commentArgs) (value.Value, error) {
	return commentLine(ctx, env, commentLineArgs{a.Path, a.Regex, a.Char, true, a.Backup})
}

// uncomment takes the comment character off the lines whose rest a regular expression matches.
func uncomment(ctx context.Context, env *module.Env, a commentArgs) (value.Value, error) {
	return commentLine(ctx, env, commentLineArgs{a.Path, a.Regex, a.Char, false, a.Backup})
}

type commentLineArgs struct {
	Path    module.Path `salt:"path"`
	Regex   string      `salt:"regex"`
	Char    string      `salt:"char,default=#"`
	Comment bool        `salt:"cmnt,default=True"`
	Backup  value.Value `salt:"backup,default=.bak"`
}

// commentLine comments or uncomments lines, and returns the diff of those lines, or False if there are none.
func commentLine(_ context.Context, _ *module.Env, a commentLineArgs) (value.Value, error) {
	file, err := openText(pypath.Real(string(a.Path)), "")
	if err != nil {
		return nil, err
	}
	edited, changes, err := textedit.Commenting{Regex: a.Regex, Char: a.Char, Remove: !a.Comment}.Apply(file.Text)
	if err != nil || changes == "" {
		return value.False, err
	}
	return value.Str(changes), save(a.Path, file, edited, a.Backup)
}
