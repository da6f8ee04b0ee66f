//go:build !linux && !windows

package grains

func platformCollectors() []collector { return nil }
