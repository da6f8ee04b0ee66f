//go:build !windows

package config

const configSubdir = "etc/salt"

func systemRoot() string { return "/" }
