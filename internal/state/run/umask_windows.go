package run

// setUmask does nothing, as in Salt: Windows has no umask.
func setUmask(mask int) int { return mask }
