package returner

import (
	"context"
	"os"
	"runtime"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// toFile appends the return to a file, as one line of JSON.
func toFile(ctx context.Context, env *module.Env, ret *value.Dict) error {
	path := textOr(option(ctx, env, ret, "rawfile_json", "filename"), "/var/log/salt/events")
	line, err := toJSON(ret)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_, err := file.WriteString(line + "\n")
		return err
	}
	// Readers of the file may count on this lock. On Windows it would keep out our own write.
	if runtime.GOOS != "windows" {
		lock, err := host.Lock(ctx, path)
		if err != nil {
			return err
		}
		defer lock.Unlock()
	}
	return host.AppendFile(path, []byte(line+"\n"))
}
