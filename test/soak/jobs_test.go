//go:build soak && linux

package soak_test

import (
	"fmt"

	"pinch/test/internal/lab"
)

const soakState = `
{{ opts.root_dir }}/managed/{{ pillar.number }}:
  file.managed:
    - source: salt://soak.jinja
    - template: jinja
    - makedirs: True
echo {{ pillar.number }} >> {{ opts.root_dir }}/runs:
  cmd.run
`

// A job is a publication and how it must end.
type job struct {
	kind, fun string
	args      []any
	fails     bool
	// says is part of the return's text.
	says string
	// marks tells that each run appends the job's number to the file "runs".
	marks bool
}

func command(kind string, number int, root, script, says string, fails bool) job {
	args := []any{fmt.Sprintf("echo %d >> runs; %s", number, script), "cwd=" + root}
	return job{kind: kind, fun: "cmd.run", args: args, fails: fails, says: says, marks: true}
}

// mixed deals out, of every twenty jobs, nine pings, six commands, two state runs and three that fail.
func mixed(number int, root string) job {
	switch number % 20 {
	case 1, 4, 7, 11, 14, 17:
		return command("command", number, root, "echo done", "done", false)
	case 2, 12:
		options := lab.Config{"__kwarg__": true, "concurrent": true, "pillar": lab.Config{"number": number}}
		return job{kind: "state run", fun: "state.apply", args: []any{"soak", options}, says: "updated", marks: true}
	case 5:
		return command("failing command", number, root, "echo broken; exit 3", "broken", true)
	case 9:
		return job{kind: "bad arguments", fun: "cmd.run", fails: true, says: "Passed invalid arguments"}
	case 15:
		return command("killed worker", number, root, "kill -9 $PPID", "The job did not finish", true)
	}
	return job{kind: "ping", fun: "test.ping", says: "True"}
}

// held runs until the file that it makes is removed.
func held(number int, root, file string) job {
	return command("long job", number, root, fmt.Sprintf("touch %s; while [ -e %[1]s ]; do sleep 0.5; done; echo done", file), "done", false)
}
