package filestate

import (
	"context"
	"path/filepath"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// edited returns the result for what an editing function has returned: a diff, or whether there is one.
func edited(env *module.Env, outcome value.Value, forecast string) module.Result {
	switch changes := value.DictOf("diff", outcome); {
	case !value.Truth(outcome):
		return module.Unchanged("No changes needed to be made")
	case env.Test:
		return module.Pending(forecast, changes)
	default:
		return module.Changed("Changes were made", changes)
	}
}

type replaceArgs struct {
	Name              module.Path    `salt:"name"`
	Pattern           string         `salt:"pattern"`
	Repl              value.Value    `salt:"repl"`
	Count             int            `salt:"count,default=0"`
	Flags             value.Value    `salt:"flags,default=8"`
	_                 module.Ignored `salt:"bufsize,default=1"`
	AppendIfNotFound  bool           `salt:"append_if_not_found,default=False"`
	PrependIfNotFound bool           `salt:"prepend_if_not_found,default=False"`
	NotFoundContent   value.Value    `salt:"not_found_content,default=None"`
	Backup            value.Value    `salt:"backup,default=.bak"`
	ShowChanges       bool           `salt:"show_changes,default=True"`
	IgnoreIfMissing   bool           `salt:"ignore_if_missing,default=False"`
	BackslashLiteral  bool           `salt:"backslash_literal,default=False"`
	Encoding          value.Value    `salt:"encoding,default=None"`
}

// replace substitutes repl for the matches of a regular expression in a file, or adds it if there are none.
func replace(ctx context.Context, env *module.Env, a replaceArgs) (module.Result, error) {
	if err := needExisting(a.Name, "replace"); err != nil && (!a.IgnoreIfMissing || !filepath.IsAbs(string(a.Name))) {
		return refused(err)
	}
	outcome, err := env.Call(ctx, "file.replace", string(a.Name), a.Pattern, a.Repl, module.Kw(
		"count", a.Count, "flags", a.Flags, "append_if_not_found", a.AppendIfNotFound, "prepend_if_not_found", a.PrependIfNotFound,
		"not_found_content", a.NotFoundContent, "backup", a.Backup, "dry_run", env.Test, "show_changes", a.ShowChanges,
		"ignore_if_missing", a.IgnoreIfMissing, "backslash_literal", a.BackslashLiteral, "encoding", a.Encoding))
	return edited(env, outcome, "Changes would have been made"), err
}

type lineArgs struct {
	Name        module.Path `salt:"name"`
	Content     value.Value `salt:"content,default=None"`
	Match       value.Value `salt:"match,default=None"`
	Mode        string      `salt:"mode,default=None"`
	Location    value.Value `salt:"location,default=None"`
	Before      value.Value `salt:"before,default=None"`
	After       value.Value `salt:"after,default=None"`
	ShowChanges bool        `salt:"show_changes,default=True"`
	Backup      bool        `salt:"backup,default=False"`
	Quiet       bool        `salt:"quiet,default=False"`
	Indent      bool        `salt:"indent,default=True"`
	Create      bool        `salt:"create,default=False"`
	ownerArgs
	FileMode value.Value `salt:"file_mode,default=None"`
}

// line inserts, ensures, replaces or deletes one line of a file.
func line(ctx context.Context, env *module.Env, a lineArgs) (module.Result, error) {
	if err := needAbsolute(a.Name, "line"); err != nil {
		return refused(err)
	}
	// As in Salt, neither the changes nor the failures of this step are reported.
	if name := string(a.Name); !env.Test && (a.Create || pypath.IsFile(name)) {
		perms := fileops.Perms{Owner: fileops.Owner(a.ownerArgs), Mode: fileops.ModeOf(a.FileMode), FollowSymlinks: true}
		if result := (&fileops.Managed{Name: name, Perms: perms}).Apply(ctx, env); result.Outcome == module.Failure {
			env.Log.Warn(result.Comment, "file", name)
		}
	}
	if err := needExisting(a.Name, "line"); err != nil {
		return refused(err)
	}
	if a.Mode == "" {
		return failedf("Mode was not defined. How to process the file?")
	}
	if !strings.EqualFold(a.Mode, "delete") && value.IsNone(a.Content) {
		return failedf("Content can only be empty if mode is ['delete']")
	}
	outcome, err := env.Call(ctx, "file.line", string(a.Name), a.Content, module.Kw(
		"match", a.Match, "mode", a.Mode, "location", a.Location, "before", a.Before, "after", a.After,
		"show_changes", a.ShowChanges, "backup", a.Backup, "quiet", a.Quiet, "indent", a.Indent))
	return edited(env, outcome, "Changes would be made"), err
}

type blockreplaceArgs struct {
	Name        module.Path `salt:"name"`
	MarkerStart string      `salt:"marker_start,default=#-- start managed zone --"`
	MarkerEnd   string      `salt:"marker_end,default=#-- end managed zone --"`
	textSourceArgs
	Content           string      `salt:"content,default=''"`
	AppendIfNotFound  bool        `salt:"append_if_not_found,default=False"`
	PrependIfNotFound bool        `salt:"prepend_if_not_found,default=False"`
	Backup            value.Value `salt:"backup,default=.bak"`
	ShowChanges       bool        `salt:"show_changes,default=True"`
	AppendNewline     value.Value `salt:"append_newline,default=None"`
	InsertBeforeMatch value.Value `salt:"insert_before_match,default=None"`
	InsertAfterMatch  value.Value `salt:"insert_after_match,default=None"`
}

// blockreplace manages the lines between two markers in a file. They are content, then what file.accumulated
// has gathered, then the rendered sources.
func blockreplace(ctx context.Context, env *module.Env, a blockreplaceArgs) (module.Result, error) {
	if err := needExisting(a.Name, "blockreplace"); err != nil {
		return refused(err)
	}
	texts, err := a.texts(ctx, env)
	if err != nil {
		return refusedText(err)
	}
	lines := accumulatorsOf(env).linesFor(string(a.Name), env.Low.GetStr("__id__"))
	if a.Content != "" {
		lines = append([]string{a.Content}, lines...)
	}
	outcome, err := env.Call(ctx, "file.blockreplace", string(a.Name), a.MarkerStart, a.MarkerEnd, module.Kw(
		"content", strings.Join(lines, "\n")+strings.Join(texts, ""), "append_if_not_found", a.AppendIfNotFound,
		"prepend_if_not_found", a.PrependIfNotFound, "insert_before_match", a.InsertBeforeMatch, "insert_after_match", a.InsertAfterMatch,
		"backup", a.Backup, "dry_run", env.Test, "show_changes", a.ShowChanges, "append_newline", a.AppendNewline))
	if err != nil {
		return failedf("Encountered error managing block: %s. See the log for details.", err)
	}
	return edited(env, outcome, "Changes would be made"), nil
}
