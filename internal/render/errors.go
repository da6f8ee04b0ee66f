package render

import (
	"errors"
	"fmt"
	"strings"

	"pinch/internal/jinja"
	"pinch/internal/module"
	"pinch/internal/py"
)

const (
	excerptLines = 5 // on each side
	excerptWidth = 300
	marker       = "    <======================"
)

// excerpt shows the lines around a fault in Salt's form. Each goes through show.
func excerpt(text string, line int, show func(string) string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	line = min(line, len(lines))
	first, last := max(line-excerptLines, 1), min(line+excerptLines, len(lines))
	out := []string{"---"}
	if first > 1 {
		out = append(out, "[...]")
	}
	for n := first; n <= last; n++ {
		shown := show(strings.TrimSuffix(lines[n-1], "\r"))
		if len(shown) > excerptWidth {
			shown = shown[:excerptWidth] + "[...]"
		}
		if n == line {
			shown += marker
		}
		out = append(out, strings.ToValidUTF8(shown, "\uFFFD"))
	}
	if last < len(lines) {
		out = append(out, "[...]")
	}
	return strings.Join(append(out, "---"), "\n")
}

// WithoutExcerpts takes the quoted lines out of an error's text, for a file that may hold secrets.
func WithoutExcerpts(text string) string {
	const opening, closing = "\n\n---\n", "\n---"
	before, rest, found := strings.Cut(text, opening)
	if end := strings.LastIndex(rest, closing); found && end >= 0 {
		return before + rest[end+len(closing):]
	}
	return before
}

func asWritten(line string) string { return line }

// dataError words a fault that the yaml or json renderer found in text.
func (p *pipeline) dataError(cause string, line int, text string) error {
	if text == p.original {
		return fmt.Errorf("%s; line %d of %s\n\n%s", cause, line, p.src.label(), excerpt(text, line, asWritten))
	}
	return fmt.Errorf("%s; line %d of the text rendered from %s\n\n%s", cause, line, p.src.label(), excerpt(text, line, p.withoutInserts))
}

// withoutInserts cuts a rendered line where it parts from the source, since what a template inserts may be a secret.
func (p *pipeline) withoutInserts(rendered string) string {
	body := strings.TrimLeft(rendered, " \t")
	known := 0
	for written := range strings.Lines(p.original) {
		written = strings.TrimLeft(written, " \t")
		shared := 0
		for shared < len(body) && shared < len(written) && body[shared] == written[shared] {
			shared++
		}
		known = max(known, shared)
	}
	if known == len(body) {
		return rendered
	}
	return rendered[:len(rendered)-len(body)+known] + "[...]"
}

// describe words a template's failure: Salt's opening words, the place, an excerpt and the way there.
func (r *rendering) describe(err error) error {
	fault, ok := errors.AsType[*jinja.Error](err)
	if !ok {
		return err
	}
	place := fault.Place
	var text strings.Builder
	fmt.Fprintf(&text, "%s%v; line %d", opening(fault.Err), fault.Err, place.Line)
	// Whoever renders an SLS names it.
	if place.Template != r.src.label() || r.src.SLS == "" {
		fmt.Fprintf(&text, " of %s", place.Template)
	}
	text.WriteString(r.salt.advice(fault.Err))
	fmt.Fprintf(&text, "\n\n%s", excerpt(r.texts[place.Template], place.Line, asWritten))
	for _, via := range fault.Via {
		fmt.Fprintf(&text, "\nreached from %s", via)
	}
	return &templateError{text.String(), fault.Err}
}

type templateError struct {
	text  string
	cause error
}

func (e *templateError) Error() string { return e.text }

// Is matches a cancelled context and the like, but hides the kind of a function's error from module.KindOf.
func (e *templateError) Is(target error) bool { return errors.Is(e.cause, target) }

func opening(cause error) string {
	switch py.ClassOf(cause) {
	case jinja.ClassUndefined:
		return "Jinja variable "
	case jinja.ClassSyntax, jinja.ClassRuntime, "TemplateAssertionError", "FilterArgumentError", "SecurityError":
		return "Jinja syntax error: "
	}
	if failure, ok := errors.AsType[*module.Error](cause); ok && failure.Kind != module.BadArguments {
		return "Problem running salt function in Jinja template: "
	}
	return "Jinja error: "
}
