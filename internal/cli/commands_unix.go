//go:build unix

package cli

import "path/filepath"

const platformUsage = ""

func platformCommand(string) func(args []string) error { return nil }

func programName(path string) string { return filepath.Base(path) }
