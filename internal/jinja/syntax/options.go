// Package syntax turns the text of a Jinja template into a tree.
package syntax

import (
	"cmp"
	"context"

	"pinch/internal/value"
)

// Options are the settings of a Jinja2 environment that decide how a template is read. The zero value is
// Jinja2's default.
type Options struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	LineStatementPrefix        string
	LineCommentPrefix          string
	NewlineSequence            string
	TrimBlocks                 bool
	LstripBlocks               bool
	KeepTrailingNewline        bool

	// Tags are statements beyond Jinja2's own, "do", "break" and "continue".
	Tags []Tag
}

// Tag is a statement that the host adds.
type Tag struct {
	Name string
	Form TagForm
	// End closes the body of a CaptureTag or BlockTag.
	End string
	// Filter names the filter that a CaptureTag or ImportTag applies to its text.
	Filter string
	// Around, if set, is given the label of a BlockTag or the template name of an ImportTag, and must call run.
	Around func(ctx context.Context, label value.Value, run func() error) error
}

// TagForm is the grammar of a Tag.
type TagForm int

const (
	// CaptureTag is {% NAME as target %}body{% END %}. It assigns the body's filtered text.
	CaptureTag TagForm = iota
	// ImportTag is {% NAME "template" as target [with context] %}. It assigns the template's filtered text.
	ImportTag
	// BlockTag is {% NAME as label %}body{% END %}. It runs the body in the scope around it.
	BlockTag
)

func (o Options) withDefaults() Options {
	o.BlockStart, o.BlockEnd = cmp.Or(o.BlockStart, "{%"), cmp.Or(o.BlockEnd, "%}")
	o.VariableStart, o.VariableEnd = cmp.Or(o.VariableStart, "{{"), cmp.Or(o.VariableEnd, "}}")
	o.CommentStart, o.CommentEnd = cmp.Or(o.CommentStart, "{#"), cmp.Or(o.CommentEnd, "#}")
	o.NewlineSequence = cmp.Or(o.NewlineSequence, "\n")
	return o
}
