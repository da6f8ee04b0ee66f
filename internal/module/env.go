// Package module is what execution and state functions are written against: their environment, their tables,
// the argument binder and state results.
package module

import (
	"context"
	"log/slog"
	"sync/atomic"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/value"
)

// Env is the world of one job: what Salt injects as __opts__, __grains__, __pillar__, __salt__ and the rest.
//
// An Env is cheap to copy. To call something under other settings, such as a state run with its own pillar,
// change a Clone.
type Env struct {
	Config   *config.Config
	Grains   *value.Dict
	Pillar   *value.Dict
	Log      *slog.Logger
	Accounts *host.Accounts
	Files    Files
	Master   Master // nil without a master
	Minion   Minion
	Python   Python // nil where a tree's own code has no place

	// Job holds the fields of the publication (jid, fun, arg, user and so on).
	Job *value.Dict

	Functions *Table
	States    *Table

	// Memo is shared by all clones, and lasts for the job.
	Memo *Memo

	// The state engine sets these for each state.
	Test    bool        // a dry run: change nothing
	Saltenv string      // the environment of the SLS; "" outside a state run
	Low     *value.Dict // the running state's low chunk; nil outside a state
	RunAs   string      // the state's runas, which commands use when they are given none

	// Lowstate holds the low chunks of the run in order, and Running its results so far by tag. Both are only to be read.
	Lowstate []*value.Dict
	Running  *value.Dict
	// RunDepth counts the state runs that this call is inside.
	RunDepth int

	retcode *atomic.Int64
}

// NewEnv returns an Env with empty data, for the caller to fill in.
func NewEnv(cfg *config.Config, functions, states []Provider) *Env {
	return &Env{
		Config:    cfg,
		Grains:    value.NewDict(),
		Pillar:    value.NewDict(),
		Job:       value.NewDict(),
		Log:       slog.New(slog.DiscardHandler),
		Accounts:  &host.Accounts{},
		Functions: newTable(Modules, functions),
		States:    newTable(States, states),
		Memo:      &Memo{},
		retcode:   &atomic.Int64{},
	}
}

// Clone returns a shallow copy whose fields may be replaced.
func (e *Env) Clone() *Env {
	clone := *e
	return &clone
}

// WithOwnRetcode returns a clone whose SetRetcode does not reach e.
func (e *Env) WithOwnRetcode() *Env {
	clone := e.Clone()
	clone.retcode = &atomic.Int64{}
	return clone
}

// SetRetcode sets the job's return code, as __context__["retcode"] does in Salt.
func (e *Env) SetRetcode(code int) { e.retcode.Store(int64(code)) }

// Retcode returns the code last set, or 0.
func (e *Env) Retcode() int { return int(e.retcode.Load()) }

// DefaultSaltenv is the file server environment to use when a call names none.
func (e *Env) DefaultSaltenv() string {
	if e.Saltenv != "" {
		return e.Saltenv
	}
	if saltenv := e.Config.Str("saltenv"); saltenv != "" {
		return saltenv
	}
	return "base"
}

// Call runs an execution function by its Salt name. Each argument is converted by value.Of,
// except that a Kwargs gives keyword arguments:
//
//	env.Call(ctx, "cmd.run", "ls", module.Kw("cwd", "/tmp"))
func (e *Env) Call(ctx context.Context, name string, args ...any) (value.Value, error) {
	return e.CallArgs(ctx, name, ArgsOf(args...))
}

// CallArgs is Call for arguments that are already sorted out.
func (e *Env) CallArgs(ctx context.Context, name string, args Args) (value.Value, error) {
	fn, err := e.Functions.Lookup(e, name)
	if err != nil {
		return nil, err
	}
	return fn.Call(ctx, e, args)
}

// CallState runs a state function by its Salt name, with arguments as for Call.
func (e *Env) CallState(ctx context.Context, name string, args ...any) (Result, error) {
	fn, err := e.States.Lookup(e, name)
	if err != nil {
		return Result{}, err
	}
	ret, err := fn.Call(ctx, e, ArgsOf(args...))
	if err != nil {
		return Result{}, err
	}
	return ResultFrom(ret)
}
