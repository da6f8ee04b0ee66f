//go:build !windows

package executors

import "pinch/internal/module"

func platformTable() []module.Provider { return nil }
