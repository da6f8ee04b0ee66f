package statusmod

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/procfs"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// listing runs the command in the ps grain, which is a shell line on some hosts, and returns its heading and other lines.
func listing(ctx context.Context, env *module.Env) (heading procfs.Row, lines []string, err error) {
	out, err := host.Tool(ctx, "/bin/sh", "-c", cmp.Or(env.Grains.GetStr("ps"), "ps -efHww"))
	lines = strings.Split(strings.TrimSpace(out), "\n")
	return strings.Fields(lines[0]), lines[1:], err
}

// procs returns the user and command line of each process, by pid.
func procs(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	heading, lines, err := listing(ctx, env)
	column := func(names ...string) int {
		return max(0, slices.IndexFunc(heading, func(name string) bool { return slices.Contains(names, name) }))
	}
	pid, user, command := column("PID"), column("USER", "UID"), column("COMMAND", "CMD")
	ret := value.NewDict()
	for _, line := range lines {
		row := procfs.Row(strings.Fields(line))
		ret.Set(row.Word(pid), value.DictOf("user", row.Word(user), "cmd", strings.Join(row[min(command, len(row)):], " ")))
	}
	return ret, err
}

type pidArgs struct {
	Sig string `salt:"sig"`
}

// pid returns the pids, one to a line, of the processes whose line in ps matches a regular expression.
// This job and its children are left out.
func pid(ctx context.Context, env *module.Env, a pidArgs) (value.Value, error) {
	re, err := pyre.Compile(a.Sig, 0)
	if err != nil {
		return nil, err
	}
	_, lines, err := listing(ctx, env)
	self := strconv.Itoa(os.Getpid())
	var pids []string
	for _, line := range lines {
		row := procfs.Row(strings.Fields(line))
		if found, err := re.Contains(line); err != nil {
			return nil, err
		} else if found && row.Word(1) != self && row.Word(2) != self {
			pids = append(pids, row.Word(1))
		}
	}
	return value.Str(strings.Join(pids, "\n")), err
}
