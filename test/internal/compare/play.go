//go:build unix

package compare

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pinch/test/internal/tools"
)

const (
	// outcomeVersion must rise when a change here would make Salt's cached outcomes wrong.
	outcomeVersion = 2
	caseTimeout    = 10 * time.Minute
	systemPath     = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

// outcome is all that one side did in a case.
type outcome struct {
	Steps []stepOutput
	Files map[string]string
}

type stepOutput struct {
	Stdout, Stderr string
	Code           int
}

// side is Salt or Pinch.
type side struct {
	bin  string // holds salt-call
	venv string // "" for Pinch
}

type thisMachine struct{}

func (thisMachine) Command(ctx context.Context, argv ...string) *exec.Cmd {
	return exec.CommandContext(ctx, argv[0], argv[1:]...)
}

type player struct {
	side
	t       *testing.T
	ctx     context.Context
	machine Machine
	root    string
	server  *server
}

func (s side) play(t *testing.T, c *Case, root string, opts Options) outcome {
	c.layOut(t, root, tools.Salt(t, c.Settings["salt"]))
	ctx, cancel := context.WithTimeout(t.Context(), caseTimeout)
	defer cancel()
	p := &player{side: s, t: t, ctx: ctx, machine: thisMachine{}, root: root}
	if opts.NewMachine != nil {
		programs := s.bin
		if s.venv != "" {
			programs = s.venv
		}
		p.machine = opts.NewMachine(t, c, root, []string{programs})
	}
	defer p.stopServer()

	var o outcome
	for _, step := range c.steps {
		o.Steps = append(o.Steps, p.run(step, c))
		must(t, ctx.Err())
	}
	o.Files = snapshot(t, filepath.Join(root, "files"))
	return o
}

func (p *player) run(s *step, c *Case) stepOutput {
	text := strings.ReplaceAll(s.text, "$ROOT", p.root)
	saltCall := filepath.Join(p.bin, "salt-call")
	if s.verb == "sh" {
		return p.execute("SALT_CALL="+saltCall, "ROOT="+p.root, "sh", "-c", text)
	}
	args, err := splitWords(text)
	if err != nil {
		p.t.Fatalf("line %d: %v", s.line, err)
	}
	flags := []string{"--log-level=quiet"}
	if s.verb == "call" {
		flags = append(flags, "--out=json", "--retcode-passthrough")
		_, fresh := c.Settings["fresh"]
		hasFlags := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
		if p.venv != "" && !fresh && !hasFlags {
			return p.callThroughServer(flags, args)
		}
	}
	return p.execute(slices.Concat([]string{saltCall}, flags, args)...)
}

// command gives both sides the same bare environment. The seed keeps the order of Python's sets from changing between runs.
func (p *player) command(argv ...string) *exec.Cmd {
	return p.machine.Command(p.ctx, append([]string{
		"env", "-i", "-C", p.root, "PATH=" + systemPath, "LANG=C.UTF-8", "PYTHONHASHSEED=0",
		"HOME=" + filepath.Join(p.root, "home"), "SALT_CONFIG_DIR=" + filepath.Join(p.root, "etc"),
	}, argv...)...)
}

// execute captures into files, since a pipe would wait for children left in the background.
func (p *player) execute(argv ...string) stepOutput {
	cmd := p.command(argv...)
	stdout, stderr := p.scratchFile(), p.scratchFile()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			p.t.Fatal(err)
		}
	}
	return stepOutput{p.drain(stdout), p.drain(stderr), cmd.ProcessState.ExitCode()}
}

func (p *player) scratchFile() *os.File {
	file, err := os.CreateTemp("", "pinch-output")
	must(p.t, err)
	return file
}

func (p *player) drain(file *os.File) string {
	content, err := os.ReadFile(file.Name())
	must(p.t, errors.Join(err, file.Close(), os.Remove(file.Name())))
	return string(content)
}
