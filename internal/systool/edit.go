package systool

import (
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/module"
	"pinch/internal/textedit"
)

// OneLine refuses text that would add lines of its own to a file of settings.
func OneLine(texts ...string) error {
	for _, text := range texts {
		if strings.ContainsAny(text, "\r\n") {
			return module.Invalidf("%q must not contain a line break", text)
		}
	}
	return nil
}

// Edit passes a file's text through change, and writes the result if it differs. A missing file reads as empty,
// and is then made with its folder.
func Edit(path string, change func(text string) string) (changed bool, err error) {
	file, err := textedit.OpenOrNew(path)
	if err != nil {
		return false, err
	}
	text := change(file.Text)
	if text == file.Text {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	return true, file.Save(text)
}

// MapLines gives each line to change without its ending, and keeps the endings.
func MapLines(text string, change func(line string) string) string {
	var result strings.Builder
	for line := range strings.Lines(text) {
		bare := strings.TrimRight(line, "\r\n")
		result.WriteString(change(bare) + line[len(bare):])
	}
	return result.String()
}

// Setting returns the value of the last KEY=value line of a file in the shell's style, without its quotes.
func Setting(path, key string) (setting string, found bool) {
	data, _ := os.ReadFile(path) // a file that cannot be read sets nothing
	for line := range strings.Lines(string(data)) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), key+"="); ok {
			setting, found = strings.Trim(rest, `"'`), true
		}
	}
	return setting, found
}

// ChangeSetting rewrites the KEY=value lines of a file. If there is none, add says whether to append one.
func ChangeSetting(path, key, setting string, add bool) error {
	if err := OneLine(setting); err != nil {
		return err
	}
	_, err := Edit(path, func(text string) string {
		missing := true
		text = MapLines(text, func(line string) string {
			if !strings.HasPrefix(strings.TrimSpace(line), key+"=") {
				return line
			}
			missing = false
			return key + "=" + setting
		})
		if missing && add {
			return textedit.Append(text, key+"="+setting)
		}
		return text
	})
	return err
}
