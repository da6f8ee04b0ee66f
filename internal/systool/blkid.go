package systool

import (
	"context"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Blkid returns the tags, such as UUID and LABEL, of each block device that blkid finds with these arguments.
func Blkid(ctx context.Context, env *module.Env, args ...string) (*value.Dict, error) {
	out, err := Probe(ctx, env, append([]string{"blkid"}, args...)...) // it fails when it finds nothing
	return ParseBlkid(out.Stdout), err
}

// ParseBlkid reads what blkid prints.
func ParseBlkid(out string) *value.Dict {
	devices := value.NewDict()
	for line := range strings.Lines(out) {
		device, rest, found := strings.Cut(line, ": ")
		words, unreadable := host.SplitWords(rest)
		if !found || unreadable != nil {
			continue
		}
		tags := value.NewDict()
		for _, word := range words {
			tag, text, _ := strings.Cut(word, "=")
			tags.Set(tag, text)
		}
		devices.Set(device, tags)
	}
	return devices
}
