package schedule

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// The local events by which the schedule module reaches the daemon.
const (
	// ListEvent gets the schedule in its two parts, "opts" and "pillar".
	ListEvent = "pinch/schedule/list"
	// EditEvent has the daemon call Edit, and save the result if "persist" is true.
	EditEvent = "pinch/schedule/edit"
	// RunEvent starts the job "name".
	RunEvent = "pinch/schedule/run"
	// StatusEvent gets the status of the job "name", with its times in "time_fmt".
	StatusEvent = "pinch/schedule/status"
)

// Edit returns a changed copy of a schedule. The request may hold "delete", a list of names; "put", whole entries by name;
// "update", fields by job; and "append", items for list fields by job.
func Edit(schedule, request *value.Dict) *value.Dict {
	edited := value.NewDict()
	edited.Update(schedule.DeepCopy())
	for _, name := range value.Strings(request.Get("delete")) {
		edited.Delete(name)
	}
	edited.Update(request.GetDict("put"))
	for name := range edited.Fields() {
		if fields := edited.GetDict(name); fields != nil {
			fields.Update(request.GetDict("update").GetDict(name))
			for key, item := range request.GetDict("append").GetDict(name).Fields() {
				earlier, _ := value.Items(fields.Get(key))
				fields.Set(key, value.NewList(append(earlier, item)...))
			}
		}
	}
	return edited
}

// Own returns a schedule with text for its names, and without the jobs by which the Python minion keeps up its mine and
// its link. That minion adds them again whenever it starts.
func Own(schedule *value.Dict) *value.Dict {
	own := value.NewDict()
	for key, definition := range schedule.All() {
		name := value.String(key)
		if name != "__mine_interval" && name != "__update_grains" && !strings.HasPrefix(name, "__master_") {
			own.Set(name, definition)
		}
	}
	return own
}

// SavedPath is the file that keeps the schedule across restarts, for Salt too.
func SavedPath(cfg *config.Config) string { return filepath.Join(cfg.IncludeDir(), "_schedule.conf") }

// ReadFile returns the schedule in a config file, which is empty if there is no such file.
func ReadFile(path string) (*value.Dict, error) {
	content, err := yaml.LoadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	settings, _ := content.(*value.Dict)
	if (settings == nil && value.Truth(content)) || (settings.GetBool("schedule") && settings.GetDict("schedule") == nil) {
		return nil, fmt.Errorf("%s: it must hold a dictionary under 'schedule'", path)
	}
	return Own(settings.GetDict("schedule")), nil
}

// Save writes the schedule to SavedPath. A new file is private, since a job's arguments may be secret.
func Save(cfg *config.Config, schedule *value.Dict) error {
	text, err := yaml.Dump(value.DictOf("schedule", schedule), yaml.DumpOptions{})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(cfg.IncludeDir(), 0o755); err != nil {
		return err
	}
	return host.WriteFile(SavedPath(cfg), []byte(text), host.WriteOptions{NewMode: 0o600, FollowSymlinks: true})
}
