//go:build !windows

package states

import "pinch/internal/module"

func platformTable() []module.Provider { return nil }
