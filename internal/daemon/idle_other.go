//go:build !linux

package daemon

func residentBytes() (bytes int64, known bool) { return 0, false }

func unmapProgramPages() {}
