package psmod

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

type nameArgs struct {
	Name string `salt:"name"`
}

// lsof returns a name, and what lsof says about the files of the commands that start with it.
func lsof(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	out, err := env.Call(ctx, "cmd.run", []string{"lsof", "-c", a.Name})
	if err != nil {
		return nil, err
	}
	return value.ListOf(a.Name, out), nil
}

// netstat returns a name, and the lines of netstat that hold it.
func netstat(ctx context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	lines, err := grep(ctx, pyre.Escape(a.Name), "netstat", "-nap")
	return value.ListOf(a.Name, lines), err
}

// ss returns a name, and the lines of ss that hold it.
func ss(ctx context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	lines, err := grep(ctx, pyre.Escape(a.Name), "ss", "-neap")
	return value.ListOf(a.Name, lines), err
}

// psaux returns a regular expression, the lines of "ps aux" that match it, and their number.
func psaux(ctx context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	lines, err := grep(ctx, a.Name, "ps", "aux")
	return value.ListOf(a.Name, lines, fmt.Sprintf("%d occurrence(s).", len(lines))), err
}

// grep leaves out the command that asked, whose arguments hold the pattern.
func grep(ctx context.Context, pattern string, argv ...string) ([]string, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	out, err := host.Tool(ctx, argv...)
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSpace(out), "\n") {
		if found, err := re.Contains(line); err != nil {
			return nil, err
		} else if found && !strings.Contains(line, " ps.psaux ") {
			lines = append(lines, line)
		}
	}
	return lines, err
}
