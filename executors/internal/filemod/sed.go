package filemod

import (
	"context"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/pyre"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type substitutionArgs struct {
	Path   module.Path `salt:"path"`
	Before string      `salt:"before"`
	After  string      `salt:"after"`
	Limit  string      `salt:"limit,default=''"`
	Backup value.Value `salt:"backup,default=.bak"`
}

type sedArgs struct {
	substitutionArgs
	Options     value.Value `salt:"options,default=-r -e"`
	Flags       string      `salt:"flags,default=g"`
	EscapeAll   bool        `salt:"escape_all,default=False"`
	NegateMatch bool        `salt:"negate_match,default=False"`
}

// sed has sed(1) substitute after for before, in the lines that match limit.
func sed(ctx context.Context, env *module.Env, a sedArgs) (value.Value, error) {
	if !pypath.Exists(string(a.Path)) {
		return value.False, nil
	}
	options, err := wordsOf(a.Options)
	if err != nil {
		return nil, err
	}
	inPlace, script := "-i", sedAddress(sedEscape(a.Limit, a.EscapeAll))
	if value.Truth(a.Backup) {
		inPlace += value.String(a.Backup)
	}
	if a.NegateMatch {
		script += "!"
	}
	script += "s/" + sedEscape(a.Before, a.EscapeAll) + "/" + sedEscape(a.After, a.EscapeAll) + "/" + a.Flags
	return runAll(ctx, env, []string{"sed", inPlace}, options, []string{script, "--", string(a.Path)})
}

func sedAddress(limit string) string {
	if limit == "" {
		return ""
	}
	return "/" + limit + "/ "
}

func sedEscape(text string, all bool) string {
	special := "/"
	if all {
		special += "^.[$()|*+?{"
	}
	for _, char := range special {
		text = strings.ReplaceAll(text, string(char), `\`+string(char))
	}
	return text
}

type sedContainsArgs struct {
	Path  module.Path `salt:"path"`
	Text  string      `salt:"text"`
	Limit string      `salt:"limit,default=''"`
	Flags string      `salt:"flags,default=g"`
}

// sedContains reports whether sed(1) finds a regular expression in the lines that match limit.
func sedContains(ctx context.Context, env *module.Env, a sedContainsArgs) (value.Value, error) {
	if !pypath.Exists(string(a.Path)) {
		return value.False, nil
	}
	script := sedAddress(sedEscape(a.Limit, false)) + "s/" + sedEscape(a.Text, false) + "/$/p" + a.Flags
	out, err := runAll(ctx, env, []string{"sed", "-n", "-r", "-e", script, "--", string(a.Path)})
	return value.Bool(out.GetStr("stdout") != ""), err
}

type psedArgs struct {
	substitutionArgs
	Flags     string `salt:"flags,default=gMS"`
	EscapeAll bool   `salt:"escape_all,default=False"`
	Multi     bool   `salt:"multi,default=False"`
}

// psed is file.sed with Python's regular expressions. It works on the whole text,
// or with multi or limit on each line by itself.
func psed(_ context.Context, _ *module.Env, a psedArgs) (value.Value, error) {
	file, err := textedit.Open(string(a.Path), "")
	if err != nil {
		return nil, fileops.Worded(err)
	}
	edit := textedit.Replacement{Pattern: sedEscape(a.Before, a.EscapeAll), Template: a.After}
	letters := strings.ReplaceAll(a.Flags, "g", "")
	if letters == a.Flags {
		edit.Count = 1
	}
	if edit.Flags, err = pyre.FlagsOf(value.Of(strings.Split(letters, ""))); err != nil {
		return nil, err
	}
	parts := []string{file.Text}
	if a.Multi || a.Limit != "" {
		parts = textedit.Lines(file.Text)
	}
	for i, part := range parts {
		chosen, err := textedit.Search(sedEscape(a.Limit, a.EscapeAll), 0, part)
		if chosen {
			parts[i], err = edit.Apply(part)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, save(a.Path, file, strings.Join(parts, ""), a.Backup)
}
