package transport

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"pinch/internal/host"
)

// signingRecord remembers that a master has signed its replies. Anyone on the path can make a master answer in
// version 1, by taking the version out of the sign-in, so a master that has signed once must go on signing.
//
// The record is an empty file for each address, not for each key: masters that share a key are upgraded one by one.
type signingRecord struct {
	opts *settings
	// unwritten stands in for a file that could not be made.
	unwritten bool
	warned    bool
}

func (r *signingRecord) path() string {
	return filepath.Join(r.opts.pkiDir, fmt.Sprintf("minion_master.%s_%d.signs", url.QueryEscape(r.opts.master), r.opts.masterPort))
}

// mayBeUnsigned fails unless the operator has allowed version 1 and this master is not known to speak a later one.
func (r *signingRecord) mayBeUnsigned() error {
	if _, err := os.Lstat(r.path()); r.unwritten || !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: it is not signed, though %s has signed before, so someone may be tampering with the connection; "+
			"if the master was downgraded on purpose, set allow_unsigned_master: True, remove %s and restart the minion",
			ErrUntrusted, r.opts.master, r.path())
	}
	if !r.opts.allowUnsigned {
		return fmt.Errorf("%w: it is not signed, as from a master before 3002.8, 3003.4 or 3004.1 (protocol 1); "+
			"upgrade the master, or set allow_unsigned_master: True here if you trust the network in between", ErrUntrusted)
	}
	return nil
}

// note takes in a sign-in that has passed every check. A full disk does not undo the sign-in.
func (r *signingRecord) note(s *session) {
	opts := r.opts
	if s.isUnsigned() {
		if !r.warned {
			opts.log.Warn("The master does not sign its replies (protocol 1), which allow_unsigned_master permits", "master", opts.master)
		}
		r.warned = true
		return
	}
	if _, err := os.Lstat(r.path()); err == nil {
		return
	}
	err := host.WriteFile(r.path(), nil, host.WriteOptions{Mode: 0o644})
	r.unwritten = err != nil
	switch {
	case !opts.allowUnsigned:
	case err != nil:
		opts.log.Warn("Cannot record that the master signs its replies; remove allow_unsigned_master", "master", opts.master, "error", err)
	default:
		opts.log.Info("The master signs its replies, so allow_unsigned_master no longer applies to it", "master", opts.master)
	}
}
