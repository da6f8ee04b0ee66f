package filemod

import (
	"bufio"
	"context"
	"os"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

type searchArgs struct {
	Path            module.Path    `salt:"path"`
	Pattern         string         `salt:"pattern"`
	Flags           value.Value    `salt:"flags,default=8"`
	_               module.Ignored `salt:"bufsize,default=1"`
	IgnoreIfMissing bool           `salt:"ignore_if_missing,default=False"`
	Multiline       bool           `salt:"multiline,default=False"`
}

// search reports whether a regular expression is found in a file.
func search(ctx context.Context, env *module.Env, a searchArgs) (value.Value, error) {
	flags := value.Listify(a.Flags)
	if a.Multiline {
		flags = append([]value.Value{value.Int(pyre.Multiline)}, flags...)
	}
	return replace(ctx, env, replaceArgs{
		Path: a.Path, Pattern: a.Pattern, Flags: value.Tuple(flags), IgnoreIfMissing: a.IgnoreIfMissing, SearchOnly: true,
	})
}

// anyWindow reports whether test holds for a part of a file. The parts overlap by half, so that memory stays bounded
// and any stretch up to that half is seen whole. A file that cannot be read has none.
func anyWindow(path string, test func(string) (bool, error)) (bool, error) {
	const size = 256 << 10
	file, err := os.Open(path)
	if err != nil {
		return false, nil
	}
	defer file.Close()
	for reader := bufio.NewReaderSize(file, size); ; _, _ = reader.Discard(size / 2) {
		window, end := reader.Peek(size)
		if len(window) == 0 {
			return false, nil
		}
		if found, err := test(string(window)); found || err != nil || end != nil {
			return found, err
		}
	}
}

type containsArgs struct {
	Path module.Path `salt:"path"`
	Text string      `salt:"text"`
}

// contains reports whether a file has a text, leaving aside white space at the text's ends.
func contains(_ context.Context, _ *module.Env, a containsArgs) (value.Value, error) {
	text := strings.TrimSpace(a.Text)
	found, err := anyWindow(string(a.Path), func(part string) (bool, error) { return strings.Contains(part, text), nil })
	return value.Bool(found), err
}

type containsGlobArgs struct {
	Path module.Path `salt:"path"`
	Glob string      `salt:"glob_expr"`
}

// containsGlob reports whether a file's content matches a shell pattern.
func containsGlob(_ context.Context, _ *module.Env, a containsGlobArgs) (value.Value, error) {
	found, err := anyWindow(string(a.Path), func(part string) (bool, error) { return glob.Match(a.Glob, part), nil })
	return value.Bool(found), err
}

type containsRegexArgs struct {
	Path  module.Path `salt:"path"`
	Regex string      `salt:"regex"`
	Strip string      `salt:"lchar,default=''"`
}

// containsRegex reports whether a regular expression is found in a line of a file, once the characters of lchar
// are taken off its start.
func containsRegex(_ context.Context, _ *module.Env, a containsRegexArgs) (value.Value, error) {
	file, err := os.Open(string(a.Path))
	if err != nil {
		return value.False, nil
	}
	defer file.Close()
	re, err := pyre.Compile(a.Regex, 0)
	if err != nil {
		return nil, err
	}
	for reader := bufio.NewReader(file); ; {
		line, _ := reader.ReadString('\n')
		if line == "" {
			return value.False, nil
		}
		if found, err := re.Contains(strings.TrimLeft(line, a.Strip)); found || err != nil {
			return value.Bool(found), err
		}
	}
}
