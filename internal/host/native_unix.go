//go:build unix

package host

import "os/exec"

// Native holds the options that only Windows has.
type Native struct{}

func (Native) apply(*exec.Cmd) error { return nil }

// InUse explains an error that comes of another program having the file open, which only Windows minds.
func InUse(error) string { return "" }
