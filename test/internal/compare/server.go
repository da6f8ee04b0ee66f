//go:build unix

package compare

import (
	_ "embed"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed salt_server.py
var saltServer string

// server is a salt-call that has done its slow start-up once, and forks for each call.
type server struct {
	cmd     *exec.Cmd
	calls   io.WriteCloser
	replies *json.Decoder
	stderr  *os.File
	inputs  map[string]string // the config and pillar that it started with
}

func (p *player) callThroughServer(flags, args []string) stepOutput {
	inputs := snapshot(p.t, filepath.Join(p.root, "etc"))
	maps.Copy(inputs, snapshot(p.t, filepath.Join(p.root, "pillar")))
	if p.server == nil || !maps.Equal(inputs, p.server.inputs) {
		p.stopServer()
		p.startServer(flags, inputs)
	}
	var reply stepOutput
	err := json.NewEncoder(p.server.calls).Encode(args)
	if err == nil {
		err = p.server.replies.Decode(&reply)
	}
	if err != nil {
		p.t.Fatalf("Salt did not answer %q: %v\n%s", args, err, p.stopServer())
	}
	return reply
}

func (p *player) startServer(flags []string, inputs map[string]string) {
	cmd := p.command(append([]string{filepath.Join(p.bin, "python"), "-s", "-P", "-c", saltServer}, flags...)...)
	calls, err := cmd.StdinPipe()
	must(p.t, err)
	replies, err := cmd.StdoutPipe()
	must(p.t, err)
	stderr := p.scratchFile()
	cmd.Stderr = stderr
	must(p.t, cmd.Start())
	p.server = &server{cmd, calls, json.NewDecoder(replies), stderr, inputs}
}

// stopServer returns what the server wrote to its standard error.
func (p *player) stopServer() string {
	s := p.server
	if s == nil {
		return ""
	}
	p.server = nil
	_ = s.calls.Close()
	_ = s.cmd.Wait() // a server that failed has already failed a call
	return p.drain(s.stderr)
}
