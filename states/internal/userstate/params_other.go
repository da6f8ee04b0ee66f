//go:build !windows

package userstate

import "pinch/internal/module"

// windowsText is the type of the parameters that only Windows has.
type windowsText = module.Unsupported
