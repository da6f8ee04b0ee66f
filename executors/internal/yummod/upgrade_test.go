//go:build unix

package yummod

import (
	"slices"
	"testing"

	"pinch/internal/value"
)

func TestUpgradeExcludes(t *testing.T) {
	for _, exclude := range []any{"kernel*,bash", []string{"kernel*", "bash"}} {
		args := upgradeArgs{Obsoletes: true, Kwargs: value.DictOf("exclude", exclude)}.command()
		if !slices.Contains(args, "--exclude=kernel*,bash") {
			t.Errorf("exclude=%v gives %q", exclude, args)
		}
	}
}
