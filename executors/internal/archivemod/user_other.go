//go:build !linux

package archivemod

import (
	"fmt"
	"runtime"

	"pinch/internal/host"
)

func asUser(host.User, []int, func() error) error {
	return fmt.Errorf("runas is not supported on %s", runtime.GOOS)
}
