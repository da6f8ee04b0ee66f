package transport

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"pinch/internal/value"
)

func allowUnsigned(o *settings) { o.allowUnsigned, o.requestTries = true, 1 }

func speakVersion1(b *behaviour) { b.version1, b.session, b.aes = true, "", newKeyString() }

func wantUntrusted(t *testing.T, c *Client, advice string) {
	t.Helper()
	err := c.SignIn(t.Context())
	if wantError(t, err, ErrUntrusted); !strings.Contains(err.Error(), advice) {
		t.Errorf("%q does not name %s", err, advice)
	}
}

func TestUnsignedMasterNeedsTheSetting(t *testing.T) {
	m, c := connect(t, nil)
	m.change(speakVersion1)
	wantUntrusted(t, c, "allow_unsigned_master")
	_, err := os.Stat(pinPath(&c.opts))
	wantError(t, err, fs.ErrNotExist)

	// Believing this would make the daemon exit.
	m.change(refusing(false))
	wantUntrusted(t, c, "allow_unsigned_master")
}

func TestUnsignedMasterGetsNoNonce(t *testing.T) {
	m, c := connect(t, allowUnsigned)
	m.change(speakVersion1)
	for cmd, want := range map[string]string{"_file_envs": "['cmd']", "_return": "['cmd', 'id']", "_pillar": "['a']"} {
		answer := sure(c.Request(t.Context(), cmd, nil)).(*value.Dict)
		if got := value.Repr(value.NewList(answer.Keys()...)); got != want {
			t.Errorf("%s gave %s, want %s", cmd, got, want)
		}
	}
}

func TestUnsignedMasterMustStillHoldThePinnedKey(t *testing.T) {
	m, c := connect(t, allowUnsigned)
	m.change(speakVersion1)
	wantError(t, c.SignIn(t.Context()), nil)
	for _, field := range []string{"token", "sig"} {
		m.change(editingSignIn(func(r *value.Dict) { r.Delete(field) }))
		wantError(t, c.SignIn(t.Context()), ErrUntrusted)
	}
	m.change(editingSignIn(func(r *value.Dict) { r.Set("pub_key", strangerKey().Public().PEM()) }))
	wantError(t, c.SignIn(t.Context()), ErrMasterKeyChanged)
	m.change(refusing(true))
	wantError(t, c.SignIn(t.Context()), ErrKeyPending)
}

func TestTheSettingWeakensNoCheckOfASigningMaster(t *testing.T) {
	m, c := connect(t, allowUnsigned)
	m.change(func(b *behaviour) { b.signer = strangerKey() })
	wantError(t, c.SignIn(t.Context()), ErrUntrusted)
	m.change(func(b *behaviour) { b.signer = masterKey() })
	wantError(t, c.SignIn(t.Context()), nil)

	m.change(func(b *behaviour) { b.nonce = newNonce() })
	wantError(t, ask(t, c, "_mine"), ErrNoAnswer)
	m.change(func(b *behaviour) { b.version1, b.nonce = true, "" })
	wantError(t, ask(t, c, "_mine"), ErrNoAnswer)
	wantError(t, ask(t, c, "_pillar"), ErrNoAnswer)
}

func TestAMasterThatHasSignedMustGoOnSigning(t *testing.T) {
	m, before := connect(t, nil)
	wantError(t, before.SignIn(t.Context()), nil)
	sameKeys := func(o *settings) { allowUnsigned(o); o.pkiDir = before.opts.pkiDir }
	c := newTestClient(t, m, sameKeys)
	m.change(speakVersion1)
	wantUntrusted(t, c, c.signing.path())

	notUpgraded := newFakeMaster(t, loopback)
	notUpgraded.change(speakVersion1)
	wantError(t, newTestClient(t, notUpgraded, sameKeys).SignIn(t.Context()), nil)

	wantError(t, os.Remove(c.signing.path()), nil)
	wantError(t, c.SignIn(t.Context()), nil)
}
