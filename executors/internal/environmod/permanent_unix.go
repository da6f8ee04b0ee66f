//go:build unix

package environmod

import "pinch/internal/value"

// persist does nothing: the argument "permanent" is for Windows.
func persist(_ string, _, _ value.Value) error { return nil }
