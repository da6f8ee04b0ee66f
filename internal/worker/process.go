package worker

import (
	"io"
	"os"

	"pinch/internal/host"
)

// Process is a worker, as the daemon sees it.
type Process struct {
	host.Process
	wait  func() error
	input io.WriteCloser
}

// Start starts a worker. It does nothing until it is given an order, and ends if the daemon does so first.
func Start() (*Process, error) {
	cmd, err := host.Self("worker")
	if err != nil {
		return nil, err
	}
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	process, _ := host.FindProcess(cmd.Process.Pid) // Wait reports one that is already gone
	return &Process{process, cmd.Wait, input}, nil
}

// Give hands the worker its order.
func (p *Process) Give(order Order) error {
	defer p.input.Close()
	return order.write(p.input)
}

// Wait returns nil if the worker has seen to its job's return.
func (p *Process) Wait() error { return p.wait() }
