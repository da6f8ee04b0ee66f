package filestate

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pyre"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type uncommentArgs struct {
	Name   module.Path `salt:"name"`
	Regex  string      `salt:"regex"`
	Char   string      `salt:"char,default=#"`
	Backup value.Value `salt:"backup,default=.bak"`
}

type commentArgs struct {
	uncommentArgs
	IgnoreMissing bool `salt:"ignore_missing,default=False"`
}

// toggle is how comment and uncomment differ.
type toggle struct {
	function string
	// The patterns of a line that is yet to be changed, and of one that has been.
	before, after string
	unmatched     module.Result
}

// comment puts a comment character before the lines that a regular expression matches.
func comment(ctx context.Context, env *module.Env, a commentArgs) (module.Result, error) {
	flags, regex := textedit.SplitFlags(a.Regex)
	regex = strings.TrimSuffix(strings.TrimPrefix(regex, "^"), "$")
	how := toggle{"comment", flags + `^(?!\s*` + a.Char + `)\s*` + regex, flags + a.Char + regex, module.Failed(regex + ": Pattern not found")}
	if a.IgnoreMissing {
		how.unmatched = module.Unchanged("Pattern not found and ignore_missing set to True")
	}
	return a.run(ctx, env, how)
}

// uncomment takes the comment character off the lines whose rest a regular expression matches.
func uncomment(ctx context.Context, env *module.Env, a uncommentArgs) (module.Result, error) {
	flags, regex := textedit.SplitFlags(a.Regex)
	regex = "[ \t]*" + strings.TrimLeft(regex, "^")
	return a.run(ctx, env, toggle{"uncomment", flags + a.Char + regex, flags + "^" + regex, module.Failed(a.Regex + ": Pattern not found")})
}

func (a uncommentArgs) run(ctx context.Context, env *module.Env, how toggle) (module.Result, error) {
	if err := needExisting(a.Name, how.function); err != nil {
		return refused(err)
	}
	name := string(a.Name)
	text, pending, err := search(name, how.before)
	if err != nil {
		return module.Result{}, err
	}
	if pending && env.Test {
		return pendingf(value.DictOf(name, "updated"), "File %s is set to be updated", name)
	}
	if pending {
		if _, err := env.Call(ctx, "file.comment_line", name, a.Regex, a.Char, how.function == "comment", a.Backup); err != nil {
			return module.Result{}, err
		}
	}
	now, done, err := search(name, how.after)
	changes := value.NewDict()
	if now != text {
		changes.Set("diff", textedit.Diff(text, now))
	}
	switch {
	case !pending && done:
		return unchangedf("Pattern already %sed", how.function)
	case !pending:
		return how.unmatched, err
	case !done:
		return module.Failedf("Expected %sed lines not found", how.function).WithChanges(changes), err
	}
	return changedf(changes, "%sed lines successfully", strings.ToUpper(how.function[:1])+how.function[1:])
}

// search returns a file's text, and whether a pattern is found in it. A "$" also fits before a CRLF.
func search(name, pattern string) (text string, found bool, err error) {
	file, err := textedit.Open(name, "")
	if err != nil {
		return "", false, err
	}
	found, err = textedit.Search(pattern, pyre.Bytes|pyre.Multiline, strings.ReplaceAll(file.Text, "\r\n", "\n"))
	return file.Text, found, err
}
