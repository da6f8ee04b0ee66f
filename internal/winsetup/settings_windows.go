package winsetup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

// configure writes the master and id into the main config file, and makes sure that the daemon would accept the result.
// If not, or if the caller calls undo, the file is as it was.
func configure(o Options) (undo func() error, err error) {
	path := filepath.Join(o.ConfigDir, "minion")
	before, err := os.ReadFile(path)
	undo = func() error { return host.WriteFile(path, before, host.WriteOptions{}) }
	if errors.Is(err, fs.ErrNotExist) {
		undo = func() error { return os.Remove(path) }
	} else if err != nil {
		return nil, err
	}
	if len(o.Masters) == 0 && o.ID == "" {
		return func() error { return nil }, checkConfig(o)
	}

	text, err := textenc.Decode(path, before)
	if err != nil {
		return nil, err
	}
	if len(o.Masters) == 1 {
		text = withSetting(text, "master", o.Masters[0])
	} else if len(o.Masters) > 1 {
		text = withSetting(text, "master", o.Masters)
	}
	if o.ID != "" {
		text = withSetting(text, "id", o.ID)
	}
	if err := os.MkdirAll(filepath.Join(o.ConfigDir, "minion.d"), 0o755); err != nil {
		return nil, err
	}
	if err := host.WriteFile(path, []byte(text), host.WriteOptions{}); err != nil {
		return nil, err
	}
	if err := checkConfig(o); err != nil {
		return nil, errors.Join(err, undo())
	}
	return undo, nil
}

func checkConfig(o Options) error {
	cfg, err := config.Load(o.ConfigDir, value.NewDict())
	if err == nil {
		_, err = cfg.Check()
	}
	switch {
	case err != nil:
		return err
	case len(o.Masters) > 0 && !slices.Equal(cfg.Strings("master"), o.Masters):
		return fmt.Errorf("a file under %s overrides --master with %s", o.ConfigDir, cfg.Str("master"))
	case o.ID != "" && cfg.Str("id") != o.ID && !strings.HasPrefix(cfg.Str("id"), o.ID+"."): // append_domain
		return fmt.Errorf("a file under %s overrides --id with %s", o.ConfigDir, cfg.Str("id"))
	}
	return ClaimFolders(cfg) // SYSTEM would not trust what the installing user owns
}

// withSetting replaces a top-level key of a YAML text, with all its lines, or adds it. Comments stay.
func withSetting(text, key string, setting any) string {
	newline := "\r\n"
	if strings.Contains(text, "\n") && !strings.Contains(text, "\r\n") {
		newline = "\n"
	}
	encoded, _ := json.Marshal(setting) // JSON is YAML, and text always encodes
	entry := key + ": " + string(encoded) + newline

	var kept strings.Builder
	inside := false
	for line := range strings.Lines(text) {
		name, _, _ := strings.Cut(line, ":")
		switch trimmed := strings.TrimSpace(line); {
		case strings.Trim(strings.TrimRight(name, " "), `"'`) == key:
			line, entry, inside = entry, "", true
		case trimmed == "" || trimmed[0] == '#':
		case inside && strings.ContainsRune(" \t-]", rune(line[0])):
			continue
		default:
			inside = false
		}
		kept.WriteString(line)
	}
	if entry != "" && text != "" && !strings.HasSuffix(text, "\n") {
		kept.WriteString(newline)
	}
	return kept.String() + entry
}
