package pillar

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// Override reads the arguments pillar= and pillar_enc= of a job. It returns nil if there is no override.
func Override(ctx context.Context, env *module.Env, given value.Value, cipher string) (*value.Dict, error) {
	if value.IsNone(given) {
		return nil, nil
	}
	if cipher = strings.ToLower(cipher); cipher != "" {
		if cipher != "gpg" {
			return nil, module.Invalidf("'%s' is not a valid decryption renderer. Valid choices are: gpg", cipher)
		}
		var err error
		if given, err = render.Decrypt(ctx, env, given, true); err != nil {
			return nil, fmt.Errorf("Failed to decrypt pillar override: %w", err)
		}
		if text, ok := given.(value.Str); ok {
			// The error would quote the secret.
			if given, err = yaml.Load(string(text)); err != nil {
				return nil, module.Invalidf("The decrypted pillar override is not valid YAML")
			}
		}
	}
	override, ok := given.(*value.Dict)
	if !ok {
		return nil, module.Invalidf("Pillar data must be formatted as a dictionary, unless pillar_enc is specified.")
	}
	return override, nil
}
