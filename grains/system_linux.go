package grains

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"pinch/internal/glob"
	"pinch/internal/host"
	"pinch/internal/value"
)

// programTimeout keeps a program that hangs, such as lvm on a lost disk, from holding up the minion.
const programTimeout = 10 * time.Second

// lookup returns the text of a file, without the space around it.
func (s *system) lookup(path string) (text string, found bool) {
	data, err := os.ReadFile(s.root + path)
	return strings.ToValidUTF8(strings.TrimSpace(string(data)), "\uFFFD"), err == nil
}

// read is lookup for a file whose absence means the same as its being empty.
func (s *system) read(path string) string {
	text, _ := s.lookup(path)
	return text
}

func (s *system) glob(pattern string) []string {
	paths := glob.Expand(s.root + pattern)
	for i, path := range paths {
		paths[i] = path[len(s.root):]
	}
	return paths
}

func (s *system) has(program string) bool { return s.which(program) != "" }

// run returns what a program prints, if it is installed and succeeds.
func (s *system) run(ctx context.Context, program string, args ...string) (output string, ok bool) {
	path := s.which(program)
	if path == "" {
		return "", false
	}
	out, err := host.Run(ctx, host.Command{Argv: append([]string{path}, args...), Timeout: programTimeout})
	if err != nil {
		s.log.Warn(fmt.Sprintf("Some grains may be missing, since %s failed: %v", program, err))
	}
	return strings.TrimSpace(out.Stdout), err == nil && out.Code == 0
}

// allows reads a switch that is on unless it is set to False.
func (s *system) allows(setting string) bool { return s.cfg.Get(setting) != value.Value(value.False) }

// cutPair splits a line such as "key : value".
func cutPair(line, separator string) (key, text string, ok bool) {
	key, text, ok = strings.Cut(line, separator)
	return strings.TrimSpace(key), strings.TrimSpace(text), ok
}
