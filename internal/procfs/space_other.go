//go:build !linux

package procfs

// SpaceAt measures the file system that holds path.
func SpaceAt(string) (Space, error) { return Space{}, Available(nil) }
