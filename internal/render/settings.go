package render

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"pinch/internal/jinja/syntax"
	"pinch/internal/module"
	"pinch/internal/value"
)

// settings are jinja_env or jinja_sls_env, in a form that can be part of a map key.
type settings struct {
	blockStart, blockEnd, variableStart, variableEnd, commentStart, commentEnd string
	lineStatement, lineComment, newline                                        string
	trim, lstrip, keepNewline                                                  bool
}

// JinjaOptions returns how an SLS, or any other template, is parsed.
func JinjaOptions(env *module.Env, forSLS bool) syntax.Options {
	return readSettings(env, forSLS).options(env.Log)
}

func readSettings(env *module.Env, forSLS bool) settings {
	setting := "jinja_env"
	if forSLS {
		setting = "jinja_sls_env"
	}
	var s settings
	given := env.Config.Dict().GetDict(setting)
	for key := range given.Fields() {
		switch target := s.field(strings.ToLower(key)).(type) {
		case *string:
			*target = given.GetStr(key)
		case *bool:
			*target = given.GetBool(key)
		default:
			env.Log.Warn("Ignoring an unknown Jinja option", "setting", setting, "option", key)
		}
	}
	s.trim = s.trim || env.Config.Bool("jinja_trim_blocks")
	s.lstrip = s.lstrip || env.Config.Bool("jinja_lstrip_blocks")
	return s
}

func (s *settings) field(option string) any {
	return map[string]any{
		"block_start_string": &s.blockStart, "block_end_string": &s.blockEnd,
		"variable_start_string": &s.variableStart, "variable_end_string": &s.variableEnd,
		"comment_start_string": &s.commentStart, "comment_end_string": &s.commentEnd,
		"line_statement_prefix": &s.lineStatement, "line_comment_prefix": &s.lineComment,
		"newline_sequence": &s.newline, "keep_trailing_newline": &s.keepNewline,
		"trim_blocks": &s.trim, "lstrip_blocks": &s.lstrip,
	}[option]
}

func (s settings) options(log *slog.Logger) syntax.Options {
	profile := func(ctx context.Context, label value.Value, run func() error) error {
		start := time.Now()
		err := run()
		log.DebugContext(ctx, "Rendered a profiled block", "label", value.String(label), "seconds", time.Since(start).Seconds())
		return err
	}
	tags := []syntax.Tag{{Name: "profile", Form: syntax.BlockTag, End: "endprofile", Around: profile}}
	for _, format := range []string{"yaml", "json", "text"} {
		loader := "load_" + format
		tags = append(tags,
			syntax.Tag{Name: loader, Form: syntax.CaptureTag, End: "endload", Filter: loader},
			syntax.Tag{Name: "import_" + format, Form: syntax.ImportTag, Filter: loader, Around: profile},
		)
	}
	return syntax.Options{
		BlockStart: s.blockStart, BlockEnd: s.blockEnd,
		VariableStart: s.variableStart, VariableEnd: s.variableEnd,
		CommentStart: s.commentStart, CommentEnd: s.commentEnd,
		LineStatementPrefix: s.lineStatement, LineCommentPrefix: s.lineComment,
		NewlineSequence: s.newline, KeepTrailingNewline: s.keepNewline,
		TrimBlocks: s.trim, LstripBlocks: s.lstrip,
		Tags: tags,
	}
}
