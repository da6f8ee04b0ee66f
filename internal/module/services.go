package module

import (
	"context"
	"errors"
	"io/fs"

	"pinch/internal/value"
)

// Files is the file server: the master's, or file_roots without one. Paths have no "salt://" and use slashes.
// A file that is not there gives an error that matches fs.ErrNotExist.
type Files interface {
	// Cache returns the local path of a current, hash-checked copy, which the caller must not change.
	Cache(ctx context.Context, saltenv, path string) (string, error)
	// Stat describes a file without fetching it.
	Stat(ctx context.Context, saltenv, path string) (FileInfo, error)
	// List, Dirs and EmptyDirs return the sorted paths that start with prefix.
	List(ctx context.Context, saltenv, prefix string) ([]string, error)
	Dirs(ctx context.Context, saltenv, prefix string) ([]string, error)
	EmptyDirs(ctx context.Context, saltenv, prefix string) ([]string, error)
	// Symlinks maps each link under prefix to its target.
	Symlinks(ctx context.Context, saltenv, prefix string) (map[string]string, error)
	Envs(ctx context.Context) ([]string, error)
	// Forget drops what is known of the server's files, since they may have changed.
	Forget()
}

// FileInfo describes a file on the file server.
type FileInfo struct {
	Hash, HashType string
	Mode           fs.FileMode
	Size           int64
}

// Master is the signed-in request channel.
type Master interface {
	// Request sends a command such as "_master_opts", and returns the master's answer.
	Request(ctx context.Context, cmd string, fields *value.Dict) (value.Value, error)
}

// Minion is the part of the minion that outlasts a job.
type Minion interface {
	// CompilePillar returns fresh pillar data, from the master or from pillar_roots. It stores nothing.
	CompilePillar(ctx context.Context, env *Env, req PillarRequest) (*value.Dict, error)
	// RefreshPillar replaces the content of env.Pillar, and has the daemon fetch its own again.
	RefreshPillar(ctx context.Context, env *Env) error
	// RefreshGrains replaces the content of env.Grains, and has the daemon collect its own again.
	RefreshGrains(ctx context.Context, env *Env) error
	// FireMaster puts an event on the master's bus. Without a master it fails.
	FireMaster(ctx context.Context, tag string, data value.Value) error
	// FireLocal hands an event to this host's daemon and waits until it has acted on it, or gives ErrNoDaemon.
	FireLocal(ctx context.Context, tag string, data value.Value) error
	// AskDaemon is FireLocal for an event that has an answer.
	AskDaemon(ctx context.Context, tag string, data value.Value) (*value.Dict, error)
	// Daemon asks this host's daemon how it is, and fails if none answers.
	Daemon(ctx context.Context) (DaemonStatus, error)
	// Jobs returns the load, with its "pid", of each job that runs on this host, this one too.
	Jobs() ([]*value.Dict, error)
}

// ErrNoDaemon says that no daemon runs on this host, as is usual without a master.
var ErrNoDaemon = errors.New("the minion daemon is not running")

// DaemonStatus describes the running daemon.
type DaemonStatus struct {
	PID     int
	Version string
	// Ready says that it has signed in, subscribed and got its pillar.
	Ready bool
}

// PillarRequest says which pillar to compile. The zero value means the configured one.
type PillarRequest struct {
	Saltenv, Pillarenv string
	Override           *value.Dict // merged on top, as pillar= on the command line is
	Ext                *value.Dict // an on-demand external pillar
	CleanCache         bool        // make the master forget the pillar that it has cached
}

// The local events that the daemon acts on.
const (
	RefreshPillarEvent  = "pillar_refresh"
	RefreshGrainsEvent  = "grains_refresh"
	RefreshModulesEvent = "module_refresh"
	SetEnvironEvent     = "environ_setenv"
	FireMasterEvent     = "fire_master"
	CancelJobEvent      = "pinch/cancel_job" // takes a job out of the queue
)
