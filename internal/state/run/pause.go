package run

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/poll"
	"pinch/internal/safepath"
	"pinch/internal/value"
)

// AnyID is the key of a pause that holds for whichever state comes next.
const AnyID = "__all__"

// PauseDir returns the folder in which state.pause leaves a file for a job, named by its jid. The file maps
// state IDs to a dict that may hold "duration" or "kill".
func PauseDir(env *module.Env) string {
	return filepath.Join(env.Config.Str("cachedir"), "state_pause")
}

// ReadPauses returns the content of a file in PauseDir, which is empty if there is no such file.
func ReadPauses(path string) (*value.Dict, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(), nil
	}
	if err != nil {
		return nil, err
	}
	return msgpack.UnmarshalDict(data)
}

func (r *Runner) pauseFile() (string, bool) {
	jid := r.env.Job.GetStr("jid")
	return filepath.Join(PauseDir(r.env), safepath.Name(jid)), jid != ""
}

// mayGoOn waits while the run is paused at this state, and returns false if the run is to end.
func (r *Runner) mayGoOn(ctx context.Context, low *value.Dict) bool {
	path, hasJob := r.pauseFile()
	for start := time.Now(); hasJob; {
		pauses, err := ReadPauses(path)
		if err != nil {
			r.env.Log.Error("Cannot read the pauses of this run", "path", path, "error", err)
		}
		pause := pauses.GetDict(low.GetStr("__id__"))
		if pause == nil {
			pause = pauses.GetDict(AnyID)
		}
		seconds, limited := value.AsFloat(pause.Get("duration"))
		if pause == nil || (limited && time.Since(start).Seconds() > seconds) {
			break
		}
		if pause.Has("kill") || poll.Sleep(ctx, 1) != nil {
			return false
		}
	}
	return true
}

// forgetPauses leaves the file alone in a run that another state has started, since the job goes on.
func (r *Runner) forgetPauses() {
	if path, hasJob := r.pauseFile(); hasJob && r.env.Running == nil {
		_ = os.Remove(path) // there is seldom one
	}
}
