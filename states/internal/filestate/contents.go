package filestate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// checkOrigins refuses arguments that name more than one origin of the content.
func (a *managedArgs) checkOrigins() error {
	const literals = "'contents', 'contents_pillar', or 'contents_grains'"
	count := 0
	for _, given := range []value.Value{a.Contents, a.ContentsPillar, a.ContentsGrains} {
		if !value.IsNone(given) {
			count++
		}
	}
	switch {
	case a.Name == "":
		return errors.New("Destination file name is required")
	case count > 0 && value.Truth(a.Source):
		return errors.New("'source' cannot be used in combination with " + literals)
	case count > 0 && isKeep(a.Mode):
		return errors.New("Mode preservation cannot be used in combination with " + literals)
	case count > 1:
		return errors.New("Only one of 'contents', 'contents_pillar', and 'contents_grains' is permitted")
	}
	return nil
}

// literalContent returns what contents, contents_pillar or contents_grains give, or nil.
func (a *managedArgs) literalContent(ctx context.Context, env *module.Env, template fileops.Template) (*fileops.Content, error) {
	const origin = "Contents specified by contents/contents_pillar/contents_grains"
	given, err := a.lookUpContents(env)
	if err != nil || value.IsNone(given) {
		return nil, err
	}
	if data, isText := value.AsText(given); isText && !utf8.ValidString(data) {
		if template.Engine != "" {
			return nil, errors.New(origin + " appears to be binary data, and as will not be able to be treated as a Jinja template.")
		}
		return fileops.Literal([]byte(data)), nil
	}
	parts := textsOf(given)
	if len(parts) == 0 {
		return nil, errors.New(origin + " is not a string or list of strings, and is not binary data. SLS is likely malformed.")
	}
	text := a.joinLines(parts)
	if template.Engine != "" {
		rendered, err := template.Render(ctx, env, fileops.Literal([]byte(text)), nil)
		if err != nil {
			return nil, err
		}
		text = rendered.Text()
	}
	content, err := a.Encode(text)
	if err != nil {
		return nil, fmt.Errorf("Unable to manage file: %w", err)
	}
	return content, nil
}

func (a *managedArgs) joinLines(parts []string) string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(textedit.Terminated(textedit.BareLines(part), textedit.Newline("")))
	}
	if !a.ContentsNewline {
		return strings.TrimRight(text.String(), "\r\n")
	}
	return text.String()
}

func (a *managedArgs) lookUpContents(env *module.Env) (given value.Value, err error) {
	given, origin := a.Contents, "'contents'"
	if !value.IsNone(a.ContentsPillar) {
		given, err = lookUpKeys(env.Pillar, "Pillar", a.ContentsPillar, a.ContentsDelimiter)
		origin = "contents_pillar " + value.String(a.ContentsPillar)
	} else if !value.IsNone(a.ContentsGrains) {
		given, err = lookUpKeys(env.Grains, "Grain", a.ContentsGrains, a.ContentsDelimiter)
		origin = "contents_grains " + value.String(a.ContentsGrains)
	}
	if !a.AllowEmpty && !value.IsNone(given) && !value.Truth(given) {
		return nil, fmt.Errorf("%s value would result in empty contents. Set allow_empty to True to allow the managed file to be empty.", origin)
	}
	return given, err
}

// lookUpKeys returns the value under a key, or those under a list of keys as lines.
func lookUpKeys(data *value.Dict, kind string, keys value.Value, delimiter string) (value.Value, error) {
	var found value.Tuple
	for _, key := range value.Strings(keys) {
		item := nested.Get(data, key, delimiter)
		if item == nil {
			return nil, fmt.Errorf("%s %s does not exist", kind, key)
		}
		found = append(found, item)
	}
	if _, several := value.Items(keys); several {
		return value.Str(strings.Join(textsOf(found), "\n")), nil
	}
	return found[0], nil
}

// textsOf reads one text or a list of them. Other values are written as Python would.
func textsOf(v value.Value) []string {
	var texts []string
	for _, item := range value.Listify(v) {
		text, isText := value.AsText(item)
		if !isText {
			text = value.String(item)
		}
		texts = append(texts, text)
	}
	return texts
}
