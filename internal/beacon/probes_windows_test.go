package beacon

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

func TestProbes(t *testing.T) {
	env := module.NewEnv(config.Defaults(), nil, nil)
	for _, c := range []struct {
		name   string
		config *value.Dict
		want   string
	}{
		{"diskusage", value.DictOf(`c:\`, "0%"), `^\[{'diskusage': \d+\.\d, 'mount': 'C:\\\\'}\]$`},
		{"memusage", value.DictOf("percent", 0.1), `^\[{'memusage': \d+\.\d}\]$`},
		{"ps", value.DictOf("processes", value.DictOf(filepath.Base(os.Args[0]), "running", "absent.exe", "stopped")), `'Running'.*'Stopped'`},
	} {
		w, err := build(t.Context(), env, settingsOf(c.name, value.ListOf(c.config)))
		events := value.NewList()
		if err == nil {
			err = w.poll(t.Context(), env, func(data *value.Dict) { events.Append(data) })
		}
		if got := value.Repr(events); err != nil || !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s gave %s and the error %v", c.name, got, err)
		}
	}
}
