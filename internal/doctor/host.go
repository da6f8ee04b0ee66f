package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	mebibyte = 1 << 20
	// Below fullDisk even a job's record may not fit; below lowDisk a package upgrade may not.
	fullDisk = mebibyte
	lowDisk  = 100 * mebibyte
)

// checkClock has no master's clock to go by, since the protocol does not carry it.
func (e *exam) checkClock() Finding {
	const advice = "Set the clock, and turn on NTP."
	now := time.Now()
	says := "The clock says " + now.UTC().Format(time.DateTime) + " UTC"
	key, err := os.Stat(filepath.Join(e.Config.Str("pki_dir"), "minion.pem"))
	switch {
	case err == nil && key.ModTime().After(now.Add(time.Hour)):
		return warning("clock", says+", which is before this minion's key was made.", advice)
	case clockIsAdrift():
		return warning("clock", says+", and nothing keeps it right.", "A master with request_server_ttl refuses a minion that falls behind. Turn on NTP.")
	}
	return ok("clock", says+".")
}

func (e *exam) checkDisk() Finding {
	dir := e.Config.Str("cachedir")
	existing := dir
	for _, err := os.Stat(existing); errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	free, err := roomIn(existing)
	const consequence = " Pinch still runs commands, but cannot fetch files or keep returns."
	switch {
	case errors.Is(err, fs.ErrPermission), errors.Is(err, errors.ErrUnsupported):
		return skipped("disk", fmt.Sprintf("Cannot measure %s: %s.", dir, err))
	case err != nil:
		return failed("disk", fmt.Sprintf("Nothing can be written to %s: %s.", dir, err)+consequence, "Mend that file system, or move cachedir.")
	case free < fullDisk:
		return failed("disk", "The disk of "+dir+" is full."+consequence, "Free some space.")
	case free < lowDisk:
		return warning("disk", fmt.Sprintf("The disk of %s has only %d MiB free.", dir, free/mebibyte), "Free some space.")
	}
	return ok("disk", fmt.Sprintf("The disk of %s has %d MiB free.", dir, free/mebibyte))
}

func (e *exam) checkSpool() Finding {
	depth, err := e.Spool().Depth()
	switch {
	case err != nil:
		return warning("spool", fmt.Sprintf("Cannot read the spool: %s.", err), asRootOr(err, "Move that out of the way."))
	case depth.Returns > 0:
		return warning("spool",
			fmt.Sprintf("Returns wait for a master: %d, of %d bytes, the oldest for %s.", depth.Returns, depth.Bytes, time.Since(depth.Oldest).Round(time.Second)),
			"The daemon sends them once it reaches their master.")
	}
	return ok("spool", "No return waits for a master.")
}
