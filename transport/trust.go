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

func pinPath(opts *Options) string { return filepath.Join(opts.PKIDir, "minion_master.pub") }

// readPin returns nil if no master key is pinned. A pin that cannot be read is an error, never a first contact.
func readPin(opts *Options) (*crypto.PublicKey, error) {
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
	if meanwhile, _ := readPin(opts); meanwhile != nil && opts.MasterSignKey == "" && !opts.OpenMode {
		if !meanwhile.Equal(key) {
			return keyChangedError(opts)
		}
		return nil
	}
	if err := crypto.WritePublicKey(pinPath(opts), key); err != nil {
		return fmt.Errorf("cannot pin the master's key: %w", err)
	}
	finger, _ := key.Fingerprint(opts.HashType)
	opts.Log.Info("Pinned the master's key", "master", opts.Master, "fingerprint", finger)
	return nil
}

func keyChangedError(opts *Options) error {
	return fmt.Errorf("%w: another host may be posing as %s; if the master was given a new key on purpose, remove %s "+
		"(several masters need one key, or verify_master_pubkey_sign)",
		ErrMasterKeyChanged, opts.Master, pinPath(opts))
}

// checkMasterKey decides whether the key in a reply is one to trust. known says that it is the pinned one.
func (a *signIn) checkMasterKey(master *crypto.PublicKey, known bool, load *value.Dict) error {
	opts := a.opts
	wantsSignature := opts.MasterSignKey != ""
	switch {
	case !known && a.pinned != nil && !wantsSignature && !opts.OpenMode:
		return keyChangedError(opts)
	case wantsSignature && !load.Has("pub_sig"):
		return fmt.Errorf("%w: verify_master_pubkey_sign is on here, so set master_sign_pubkey on the master", ErrUntrusted)
	case !wantsSignature && load.Has("pub_sig"):
		return fmt.Errorf("%w: the master signs its key, so set verify_master_pubkey_sign here "+
			"and copy its master_sign.pub to %s", ErrUntrusted, opts.PKIDir)
	case wantsSignature && (!known || opts.AlwaysVerifyMaster):
		if err := verifyKeySignature(opts, master, load); err != nil {
			return fmt.Errorf("%w: cannot verify its key: %w; copy the master's %s to %s",
				ErrUntrusted, err, opts.MasterSignKey, opts.PKIDir)
		}
	}
	return checkFinger(opts, master)
}

func verifyKeySignature(opts *Options, master *crypto.PublicKey, load *value.Dict) error {
	signer, err := crypto.ReadPublicKey(filepath.Join(opts.PKIDir, opts.MasterSignKey))
	if err != nil {
		return err
	}
	signature, err := base64.StdEncoding.DecodeString(load.GetStr("pub_sig"))
	if err != nil {
		return err
	}
	// A signature that was made ahead of time covers the file, with its final newline.
	for _, text := range []string{load.GetStr("pub_key"), master.PEM() + "\n", master.PEM()} {
		if err = signer.Verify(opts.Signing, []byte(text), signature); err == nil {
			return nil
		}
	}
	return err
}

func checkFinger(opts *Options, master *crypto.PublicKey) error {
	if opts.MasterFinger == "" {
		return nil
	}
	if matches, err := master.HasFingerprint(opts.HashType, opts.MasterFinger); matches || err != nil {
		return err
	}
	got, _ := master.Fingerprint(opts.HashType)
	return fmt.Errorf("%w: %s has %s, not %s; compare with 'salt-key -F master' on the real master",
		ErrFingerMismatch, opts.Master, got, opts.MasterFinger)
}

// lockHost keeps the daemon, its workers and salt-call from signing in to one master at the same time, which can
// leave the master's workers with different session keys. Without the lock, say on a full disk, signing in goes ahead.
func (c *Client) lockHost(ctx context.Context) (unlock func()) {
	ctx, cancel := context.WithTimeout(ctx, c.opts.SignInTimeout+connectTimeout)
	defer cancel()
	master := sha256.Sum256(fmt.Append(nil, c.opts.Master, " ", c.opts.MasterPort))
	path := filepath.Join(c.opts.LockDir, fmt.Sprintf(".sign-in-%x.lock", master[:4]))
	if _, err := os.Stat(path); err != nil && c.opts.dryRun {
		return func() {} // nobody here has tried this master
	}
	_ = os.MkdirAll(c.opts.LockDir, 0o755) // a failure shows in the next step
	lock, err := host.Lock(ctx, path)
	if err != nil {
		c.opts.Log.Debug("Signing in without the lock", "error", err)
		return func() {}
	}
	return lock.Unlock
}
