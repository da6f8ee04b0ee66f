package kmodmod

import (
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/textedit"
)

// bootFile lists the modules to load at boot.
func bootFile(env *module.Env) string {
	if env.Grains.Has("systemd") {
		return "/etc/modules-load.d/salt_managed.conf"
	}
	return "/etc/modules"
}

func nameOn(line string) string {
	if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
		return words[0]
	}
	return ""
}

func persistedNames(env *module.Env) []string {
	data, _ := os.ReadFile(bootFile(env)) // it is made on first use
	var names []string
	for line := range strings.Lines(string(data)) {
		if name := nameOn(line); name != "" {
			names = append(names, name)
		}
	}
	return sortedSet(names)
}

// withModule brings back a line that was commented out, or else adds one.
func withModule(text, entry string) string {
	restored := systool.MapLines(text, func(line string) string {
		if rest, ok := strings.CutPrefix(line, "#"); ok && strings.TrimSpace(rest) == entry {
			return entry
		}
		return line
	})
	if restored != text {
		return restored
	}
	return textedit.Append(text, entry)
}

func withoutModule(text, name string, comment bool) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case nameOn(line) != name:
			kept.WriteString(line)
		case comment:
			kept.WriteString("#" + line)
		}
	}
	return kept.String()
}
