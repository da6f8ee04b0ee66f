//go:build !linux

package psmod

import "pinch/internal/value"

// The module is not available here, so these only let it compile.

func ioPriority(int) value.Value { return value.None }

func terminalPath(int64) value.Value { return value.None }
