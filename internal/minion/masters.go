package minion

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"

	"pinch/internal/config"
	"pinch/internal/value"
)

// MastersByPreference gives the order in which to try the masters, where one will do.
func MastersByPreference(cfg *config.Config) []string {
	names := cfg.Masters()
	if len(names) < 2 {
		return names
	}
	if cfg.Str("master_type") == "distributed" {
		i := int(crc32.ChecksumIEEE([]byte(cfg.Str("id"))) % uint32(len(names)))
		names = slices.Concat(names[i:i+1], names[:i], names[i+1:])
	}
	if cfg.Bool("random_master") || cfg.Bool("master_shuffle") {
		shuffled := names
		if cfg.Str("master_type") == "failover" && cfg.Bool("master_failback") {
			shuffled = names[1:]
		}
		rand.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	}
	return names
}

// For returns the minion as one of its masters knows it, not yet with a Master. As in Salt, a job finds only its own
// master in the setting and the grain of that name.
func (m *Minion) For(master string) *Minion {
	one := &Minion{Config: m.Config, Log: m.Log, MasterName: master}
	if all := m.Config.Masters(); len(all) > 1 && master != "" {
		one.Config = m.Config.With(value.DictOf("master", master, "master_list", all))
		one.Log = m.Log.With("master", master)
	}
	return one
}

// Grains returns the host's grains as this master sees them.
func (m *Minion) Grains(grains *value.Dict) *value.Dict {
	if _, several := grains.Get("master").(*value.List); !several || m.MasterName == "" {
		return grains
	}
	own := grains.Copy()
	own.Set("master", m.MasterName)
	return own
}
