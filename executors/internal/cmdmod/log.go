package cmdmod

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"pinch/internal/host"
	"pinch/internal/logging"
	"pinch/internal/module"
	"pinch/internal/value"
)

// commandLog reports on a command by its first word alone, since the others may be secret.
type commandLog struct {
	*request
	log     *slog.Logger
	level   slog.Level // of the output
	program string
}

func (r *request) quiet() bool { return strings.EqualFold(r.OutputLoglevel, "quiet") }

func (r *request) newLog(env *module.Env) commandLog {
	if r.quiet() {
		return commandLog{request: r, log: slog.New(slog.DiscardHandler)}
	}
	l := commandLog{request: r, log: env.Log}
	var err error
	if l.level, err = logging.ParseLevel(r.OutputLoglevel); err != nil {
		l.log.Error(fmt.Sprintf("Invalid output_loglevel '%s'. Falling back to 'info'.", r.OutputLoglevel))
		l.level = slog.LevelInfo
	}
	for word := range strings.FieldsSeq(strings.Join(value.Strings(r.Cmd), " ")) {
		if !strings.Contains(word, "=") { // such as PGPASSWORD=x in front of the program
			l.program = word
			break
		}
	}
	return l
}

func (l commandLog) starting(c host.Command) {
	message := fmt.Sprintf("Executing command '%s' ", l.program)
	if l.Runas != "" {
		message += fmt.Sprintf("as user '%s' ", l.Runas)
	}
	if c.Group != "" {
		message += fmt.Sprintf("in group '%s' ", c.Group)
	}
	l.log.Info(message + fmt.Sprintf("in directory '%s'", c.Dir))
}

func (l commandLog) timedOut(c host.Command) {
	l.log.Error(fmt.Sprintf("Command '%s' timed out after %s", l.program, c.Timeout))
}

func (l commandLog) finished(ctx context.Context, res result) {
	level := l.level
	if res.code != 0 && !l.IgnoreRetcode {
		level = max(level, slog.LevelError)
		l.log.Error(fmt.Sprintf("Command '%s' failed with return code: %d", l.program, res.code))
	}
	if !l.log.Enabled(ctx, level) {
		return
	}
	if res.stdout != "" {
		l.log.Log(ctx, level, "stdout: "+res.stdout)
	}
	if res.stderr != "" {
		l.log.Log(ctx, level, "stderr: "+res.stderr)
	}
}
