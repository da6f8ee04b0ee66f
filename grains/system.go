package grains

import (
	"log/slog"
	"os"
	"sync"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/netinfo"
)

// system is the host as collectors see it. Files and programs are found under root, which is "" but in tests.
type system struct {
	custom     Custom // may be nil
	root       string
	cfg        *config.Config
	log        *slog.Logger
	interfaces func() ([]netinfo.Interface, error)
}

func newSystem(root string, cfg *config.Config, log *slog.Logger) *system {
	return &system{root: root, cfg: cfg, log: log, interfaces: sync.OnceValues(netinfo.Interfaces)}
}

func (s *system) exists(path string) bool {
	_, err := os.Stat(s.root + path)
	return err == nil
}

// which returns the full path of a program, or "".
func (s *system) which(program string) string {
	if s.root == "" {
		return host.Which(program)
	}
	if path := "/bin/" + program; s.exists(path) {
		return s.root + path
	}
	return ""
}
