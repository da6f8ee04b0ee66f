// Package grains collects the facts about a host that Salt calls grains.
package grains

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"pinch/internal/config"
	"pinch/internal/glob"
	"pinch/internal/nested"
	"pinch/internal/pyre"
	"pinch/internal/value"
	"pinch/internal/version"
)

// A collector finds a few related grains. Collectors run side by side and know nothing of each other.
type collector struct {
	name    string
	collect func(context.Context, *system) (*value.Dict, error)
}

// Custom finds further grains, given those known so far. Each call of add merges some into known.
type Custom func(known *value.Dict, add func(*value.Dict))

// Collect returns the host's grains, with the custom ones over them unless custom is nil, then the grains file, and
// then the config's grains. It reads the config files again, so that a refresh sees changes; that is all that can make
// it fail. A collector that fails is logged and left out.
func Collect(ctx context.Context, cfg *config.Config, log *slog.Logger, custom Custom) (*value.Dict, error) {
	s := newSystem("", cfg, log)
	s.custom = custom
	return s.collect(ctx, collectors())
}

func collectors() []collector {
	return slices.Concat(
		[]collector{{"minion", minion}, {"names", names}, {"interfaces", interfaces}},
		platformCollectors(),
		[]collector{{"process", process}, {"locale", locale}, {"python", python}, {"metadata", metadata}, {"file", grainsFile}},
	)
}

func (s *system) collect(ctx context.Context, collectors []collector) (*value.Dict, error) {
	all := value.NewDict()
	if s.cfg.Bool("skip_grains") {
		return all, nil
	}
	found := make([]*value.Dict, len(collectors))
	var running sync.WaitGroup
	for i, c := range collectors {
		running.Go(func() { found[i] = s.try(ctx, c) })
	}
	configured, err := configuredGrains(s.cfg)
	running.Wait()
	if err != nil {
		return nil, err
	}

	add := func(grains *value.Dict) {
		s.dropBlacklisted(grains)
		if s.cfg.Bool("grains_deep_merge") {
			nested.Update(all, grains, false)
		} else {
			all.Update(grains)
		}
	}
	for i, grains := range found {
		if collectors[i].name == "file" && s.custom != nil {
			s.custom(all, add)
		}
		add(grains)
	}
	all.Update(configured)
	return all, nil
}

func (s *system) try(ctx context.Context, c collector) (grains *value.Dict) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error(fmt.Sprintf("Failed to load the %s grains: %v", c.name, cause))
		}
	}()
	grains, err := c.collect(ctx, s)
	if err != nil {
		s.log.Error(fmt.Sprintf("Failed to load the %s grains: %v", c.name, err))
	}
	return grains
}

// dropBlacklisted reads each entry of grains_blacklist both as a glob and as a regex.
func (s *system) dropBlacklisted(grains *value.Dict) {
	for _, pattern := range s.cfg.Strings("grains_blacklist") {
		for name := range grains.Fields() {
			if glob.Match(pattern, name) || matchesWhole(pattern, name) {
				grains.Delete(name)
			}
		}
	}
}

func matchesWhole(pattern, text string) bool {
	re, err := pyre.Compile(`\A`+pattern+`\Z`, 0)
	if err != nil {
		return false
	}
	found, _ := re.Match(text)
	return found != nil
}

func minion(_ context.Context, s *system) (*value.Dict, error) {
	id := s.cfg.Str("id")
	hash := sha256.Sum256([]byte(id))
	grains := value.DictOf(
		"id", id,
		"server_id", binary.BigEndian.Uint32(hash[len(hash)-4:])%(1<<31),
		"master", s.cfg.Get("master"),
		"saltversion", version.Salt,
		"saltversioninfo", []int{version.SaltMajor, version.SaltMinor},
		"pinch_version", version.Pinch,
		"package", nil,
		"ca_truststore", "os",
	)
	if domain := s.cfg.Get("append_domain"); domain != nil {
		grains.Set("append_domain", domain)
	}
	if s.cfg.Bool("grain_opts") {
		opts := s.cfg.Dict().Copy()
		opts.Delete("grains") // which would hold these very grains
		grains.Set("opts", opts.DeepCopy())
	}
	return grains, nil
}
