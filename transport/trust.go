package transport

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"pinch/crypto"
	"pinch/internal/host"
	"pinch/internal/value"
)

func pinPath(opts *settings) string { return filepath.Join(opts.pkiDir, "minion_master.pub") }

// readPin returns nil if no master key is pinned. A pin that cannot be read is an error, never a first contact.
func readPin(opts *settings) (*crypto.PublicKey, error) {
	key, err := crypto.ReadPublicKey(pinPath(opts))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the master's pinned key: %w; restore the file, or remove it to trust the master anew", err)
	}
	return key, nil
}

// pinning keeps first contacts with several masters from each pinning its own key.
var pinning sync.Mutex

func (a *signIn) pin(key *crypto.PublicKey) error {
	pinning.Lock()
	defer pinning.Unlock()
	opts := a.opts
	if meanwhile, _ := readPin(opts); meanwhile != nil && opts.masterSignKey == "" && !opts.openMode {
		if !meanwhile.Equal(key) {
			return keyChangedError(opts)
		}
		return nil
	}
	if err := crypto.WritePublicKey(pinPath(opts), key); err != nil {
		return fmt.Errorf("cannot pin the master's key: %w", err)
	}
	finger, _ := key.Fingerprint(opts.hashType)
	opts.log.Info("Pinned the master's key", "master", opts.master, "fingerprint", finger)
	return nil
}

func keyChangedError(opts *settings) error {
	return fmt.Errorf("%w: another host may be posing as %s; if the master was given a new key on purpose, remove %s "+
		"(several masters need one key, or verify_master_pubkey_sign)",
		ErrMasterKeyChanged, opts.master, pinPath(opts))
}

// checkMasterKey decides whether the key in a reply is one to trust. known says that it is the pinned one.
func (a *signIn) checkMasterKey(master *crypto.PublicKey, known bool, load *value.Dict) error {
	opts := a.opts
	wantsSignature := opts.masterSignKey != ""
	switch {
	case !known && a.pinned != nil && !wantsSignature && !opts.openMode:
		return keyChangedError(opts)
	case wantsSignature && !load.Has("pub_sig"):
		return fmt.Errorf("%w: verify_master_pubkey_sign is on here, so set master_sign_pubkey on the master", ErrUntrusted)
	case !wantsSignature && load.Has("pub_sig"):
		return fmt.Errorf("%w: the master signs its key, so set verify_master_pubkey_sign here "+
			"and copy its master_sign.pub to %s", ErrUntrusted, opts.pkiDir)
	case wantsSignature && (!known || opts.alwaysVerifyMaster):
		if err := verifyKeySignature(opts, master, load); err != nil {
			return fmt.Errorf("%w: cannot verify its key: %w; copy the master's %s to %s",
				ErrUntrusted, err, opts.masterSignKey, opts.pkiDir)
		}
	}
	return checkFinger(opts, master)
}

func verifyKeySignature(opts *settings, master *crypto.PublicKey, load *value.Dict) error {
	signer, err := crypto.ReadPublicKey(filepath.Join(opts.pkiDir, opts.masterSignKey))
	if err != nil {
		return err
	}
	signature, err := base64.StdEncoding.DecodeString(load.GetStr("pub_sig"))
	if err != nil {
		return err
	}
	// A signature that was made ahead of time covers the file, with its final newline.
	for _, text := range []string{load.GetStr("pub_key"), master.PEM() + "\n", master.PEM()} {
		if err = signer.Verify(opts.signing, []byte(text), signature); err == nil {
			return nil
		}
	}
	return err
}

func checkFinger(opts *settings, master *crypto.PublicKey) error {
	if opts.masterFinger == "" {
		return nil
	}
	if matches, err := master.HasFingerprint(opts.hashType, opts.masterFinger); matches || err != nil {
		return err
	}
	got, _ := master.Fingerprint(opts.hashType)
	return fmt.Errorf("%w: %s has %s, not %s; compare with 'salt-key -F master' on the real master",
		ErrFingerMismatch, opts.master, got, opts.masterFinger)
}

// lockHost keeps the daemon, its workers and salt-call from signing in to one master at the same time, which can
// leave the master's workers with different session keys. Without the lock, say on a full disk, signing in goes ahead.
func (c *Client) lockHost(ctx context.Context) (unlock func()) {
	ctx, cancel := context.WithTimeout(ctx, c.opts.signInTimeout+connectTimeout)
	defer cancel()
	master := sha256.Sum256(fmt.Append(nil, c.opts.master, " ", c.opts.masterPort))
	path := filepath.Join(c.opts.lockDir, fmt.Sprintf(".sign-in-%x.lock", master[:4]))
	if _, err := os.Stat(path); err != nil && c.opts.dryRun {
		return func() {} // nobody here has tried this master
	}
	_ = os.MkdirAll(c.opts.lockDir, 0o755) // a failure shows in the next step
	lock, err := host.Lock(ctx, path)
	if err != nil {
		c.opts.log.Debug("Signing in without the lock", "error", err)
		return func() {}
	}
	return lock.Unlock
}
