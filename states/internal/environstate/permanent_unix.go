//go:build unix

package environstate

import "pinch/internal/value"

// stored has nothing to go by: the argument "permanent" is for Windows.
func stored(string, value.Value) (content value.Value, counts bool) { return nil, false }
