package pybridge

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/value"
)

//go:embed python/boot.py python/pinch_bridge/*.py python/salt/*.py python/salt/*/*.py python/salt/*/*/*.py
var sources embed.FS

const (
	// startTimeout is generous, since no code of the tree's runs yet and only a host under load is slow.
	startTimeout = time.Minute
	// exitTimeout is how long a child gets to flush its files and run its exit handlers.
	exitTimeout = 3 * time.Second
	// drainTimeout is how long output is read after the child's end, since what it started may hold the pipes open.
	drainTimeout = time.Second
)

// child is a running interpreter. Messages are lines on its standard input and output.
type child struct {
	withSalt bool // it has an installed Salt in place of our salt package
	cmd      *exec.Cmd
	log      *slog.Logger
	input    *os.File
	ready    chan struct{}
	ended    chan struct{}
	printed  printLog

	mu     sync.Mutex
	lastID int64
	calls  map[int64]*inbox
}

// inbox takes the messages for one call until done is closed.
type inbox struct {
	messages chan *value.Dict
	done     chan struct{}
}

func start(ctx context.Context, cfg *config.Config, log *slog.Logger, withSalt bool) (*child, error) {
	name := interpreterFor(cfg, withSalt)
	interpreter := host.Which(name)
	if interpreter == "" {
		return nil, fmt.Errorf("this needs Python, and %s is not installed (see the setting python_interpreter)", name)
	}
	boot, library, err := readSources(withSalt)
	if err != nil {
		return nil, err
	}
	c := &child{withSalt: withSalt, log: log, ready: make(chan struct{}), ended: make(chan struct{}), calls: map[int64]*inbox{}}
	c.printed.log = log
	c.cmd = exec.CommandContext(context.WithoutCancel(ctx), interpreter, "-B", "-c", boot)
	c.cmd.SysProcAttr = childAttributes()
	if err := c.launch(); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", interpreter, err)
	}
	c.write(append(library, '\n'))

	select {
	case <-c.ready:
		return c, nil
	case <-c.ended:
		err = c.exitError()
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(startTimeout):
		err = errors.New("it does not answer")
	}
	c.kill()
	return nil, fmt.Errorf("cannot start %s: %w", interpreter, err)
}

// readSources returns the program that starts the child, and the JSON of the files that it imports.
func readSources(withSalt bool) (boot string, library []byte, err error) {
	files := map[string]string{}
	err = fs.WalkDir(sources, "python", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || (withSalt && strings.HasPrefix(path, "python/salt/")) {
			return err
		}
		text, err := sources.ReadFile(path)
		files[strings.TrimPrefix(path, "python/")] = string(text)
		return err
	})
	if err == nil {
		library, err = json.Marshal(files)
	}
	return files["boot.py"], library, err
}

func (c *child) launch() error {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirInput.Close()
	c.input = input
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = theirInput, &lines{handle: c.receive}, &lines{handle: c.printed.add}
	c.cmd.WaitDelay = drainTimeout
	started := make(chan error)
	go func() {
		// The parent that the kernel watches is the thread, which must outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := c.cmd.Start()
		started <- err
		if err == nil {
			_ = c.cmd.Wait() // exitError reads the status
		}
		_ = input.Close()
		close(c.ended)
	}()
	return <-started
}

// write does not wait, since a child that hangs may not read. If it fails, the child has ended.
func (c *child) write(line []byte) {
	go func() { _, _ = c.input.Write(line) }()
}

func (c *child) send(message *value.Dict) error {
	line, err := encode(message)
	if err == nil {
		c.write(line)
	}
	return err
}

func (c *child) receive(line string) {
	message, err := decode(line)
	switch {
	case err != nil && !isClosed(c.ready):
		c.printed.add(line) // from a wrapper script or a sitecustomize
	case err != nil:
		c.printed.add("Pinch cannot read a message from Python: " + err.Error())
		_ = c.cmd.Process.Kill()
	case message.Has("ready") && !isClosed(c.ready):
		close(c.ready)
	case message.Has("log"):
		level, _ := value.AsInt(message.Get("level"))
		c.log.Log(context.Background(), slogLevel(level), message.GetStr("log"), "logger", message.GetStr("logger"))
	default:
		c.route(message)
	}
}

func (c *child) route(message *value.Dict) {
	id, _ := value.AsInt(message.Get("id"))
	c.mu.Lock()
	to := c.calls[id]
	c.mu.Unlock()
	tooLate := func() {
		if message.Has("ask") {
			_ = c.send(answerTo(message, nil, errors.New("the call that started this thread has returned")))
		}
	}
	if to == nil {
		tooLate()
		return
	}
	// The call may be busy with an earlier message, whose nested calls need this reader.
	go func() {
		select {
		case to.messages <- message:
		case <-to.done:
			tooLate()
		}
	}()
}

// open registers a call, and says whether another is under way.
func (c *child) open() (id int64, in *inbox, nested bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	in = &inbox{make(chan *value.Dict), make(chan struct{})}
	c.calls[c.lastID] = in
	return c.lastID, in, len(c.calls) > 1
}

func (c *child) finish(id int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.calls[id].done)
	delete(c.calls, id)
}

func (c *child) alive() bool { return !isClosed(c.ended) }

func isClosed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// exitError is for a child that has ended.
func (c *child) exitError() error {
	if last := c.printed.last; last != "" {
		return fmt.Errorf("Python ended (%s); its last output was: %s", c.cmd.ProcessState, last)
	}
	return fmt.Errorf("Python ended (%s)", c.cmd.ProcessState)
}

// close lets the child end by itself, and leaves alone what it has started.
func (c *child) close() {
	_ = c.input.Close()
	select {
	case <-c.ended:
	case <-time.After(exitTimeout):
		_ = c.cmd.Process.Kill()
		<-c.ended
	}
}

// kill also ends the commands that the child may be waiting for.
func (c *child) kill() {
	if c.alive() {
		_ = host.SignalTree(c.cmd.Process.Pid, syscall.SIGKILL)
		_ = c.cmd.Process.Kill()
	}
	<-c.ended
}
