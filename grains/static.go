package grains

import (
	"context"
	"fmt"

	"pinch/internal/config"
	"pinch/internal/value"
)

func grainsFile(_ context.Context, s *system) (*value.Dict, error) {
	if s.cfg.Str("conf_file") == "" {
		return nil, nil
	}
	return s.cfg.ReadGrainsFile()
}

func configuredGrains(cfg *config.Config) (*value.Dict, error) {
	settings := cfg.Dict()
	if confFile := cfg.Str("conf_file"); confFile != "" {
		var err error
		if settings, err = config.ReadFiles(confFile); err != nil {
			return nil, err
		}
	}
	if settings.GetBool("grains") && settings.GetDict("grains") == nil {
		return nil, fmt.Errorf("the setting 'grains' must be a dictionary, not %s", settings.Get("grains").TypeName())
	}
	return settings.GetDict("grains").DeepCopy(), nil
}
