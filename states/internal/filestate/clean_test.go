//go:build unix

package filestate

import (
	"strings"
	"testing"

	"pinch/internal/module"
)

// A template that renders as "/{{ nothing }}" must not empty the host.
func TestCleanRefusesTheRootFolder(t *testing.T) {
	for _, root := range []string{"/", "//", t.TempDir() + strings.Repeat("/..", 30)} {
		if _, err := findStrays(t.Context(), &module.Env{}, root, nil, nil, nil); err == nil || !strings.Contains(err.Error(), "Refusing") {
			t.Errorf("%s: got %v", root, err)
		}
	}
}
