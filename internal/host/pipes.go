package host

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
)

// pipes carries a command's input and output. Those of os/exec cannot be both waited for without limit and
// abandoned on demand.
type pipes struct {
	ours, theirs []*os.File
	feed         func()
	drains       []func() error
}

func (c Command) connect(cmd *exec.Cmd, stdout, stderr io.Writer) (*pipes, error) {
	p := &pipes{}
	if c.Stdout != nil {
		stdout = c.Stdout
	}
	var err error
	if cmd.Stdout, err = p.outputTo(stdout); err != nil {
		return p, err
	}
	if c.MergeStderr {
		cmd.Stderr = cmd.Stdout
	} else if cmd.Stderr, err = p.outputTo(stderr); err != nil {
		return p, err
	}
	if c.Stdin != nil {
		cmd.Stdin, err = p.inputFrom(c.Stdin)
	}
	return p, err
}

func (p *pipes) outputTo(sink io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.ours, p.theirs = append(p.ours, r), append(p.theirs, w)
	p.drains = append(p.drains, func() error {
		defer r.Close() // if the sink fails, the command must not block on a full pipe
		_, err := io.Copy(sink, r)
		return err
	})
	return w, nil
}

func (p *pipes) inputFrom(source io.Reader) (*os.File, error) {
	if file, ok := source.(*os.File); ok {
		return file, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.ours, p.theirs = append(p.ours, w), append(p.theirs, r)
	p.feed = func() {
		defer w.Close()
		_, _ = io.Copy(w, source) // a command need not read all its input
	}
	return r, nil
}

// pump moves data for a started command until all its output has ended.
func (p *pipes) pump() error {
	closeAll(p.theirs)
	if p.feed != nil {
		go p.feed()
	}
	errs := make([]error, len(p.drains))
	var wg sync.WaitGroup
	for i, drain := range p.drains {
		wg.Go(func() { errs[i] = drain() })
	}
	wg.Wait()
	return errors.Join(errs...)
}

func (p *pipes) close() {
	closeAll(p.theirs)
	closeAll(p.ours)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
