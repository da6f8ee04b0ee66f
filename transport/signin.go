package transport

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"pinch/crypto"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// SignIn makes one attempt to sign in, and makes the minion's key first if there is none.
//
// A master that cannot be asked gives ErrNotDelivered or ErrNoAnswer. Its verdict is one of ErrKeyPending,
// ErrKeyRejected, ErrMasterFull and ErrRefused, and ours on it one of ErrMasterKeyChanged, ErrFingerMismatch and
// ErrUntrusted. The error's text tells the operator what to do.
func (c *Client) SignIn(ctx context.Context) error {
	_, err := c.renew(ctx, c.session.Load())
	return err
}

// current returns the session, and signs in if there is none.
func (c *Client) current(ctx context.Context) (*session, error) {
	if s := c.session.Load(); s != nil {
		return s, nil
	}
	return c.renew(ctx, nil)
}

// renew replaces a stale session. Callers that find the same one stale share one sign-in.
func (c *Client) renew(ctx context.Context, stale *session) (*session, error) {
	select {
	case c.signingIn <- struct{}{}:
		defer func() { <-c.signingIn }()
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %w", ErrNotDelivered, ctx.Err())
	}
	if s := c.session.Load(); s != stale {
		return s, nil
	}

	key, err := c.privateKey(ctx)
	if err != nil {
		return nil, err
	}
	unlock := c.lockHost(ctx)
	defer unlock()
	attempt := &signIn{opts: &c.opts, key: key, signing: &c.signing, nonce: newNonce(), token: newNonce()}
	s, err := attempt.run(ctx, c.requests)
	if err != nil {
		if !masterAway(err) {
			c.refusal.Store(&err)
			nudge(c.refused)
		}
		return nil, err
	}
	c.session.Store(s)
	c.refusal.Store(nil)
	c.signIns.Add(1)
	return s, nil
}

// signIn is one exchange of _auth.
type signIn struct {
	opts         *settings
	key          *crypto.PrivateKey
	pinned       *crypto.PublicKey // nil on first contact
	signing      *signingRecord
	nonce, token string
}

// signInReply is the master's answer, none of it verified yet.
type signInReply struct {
	load              *value.Dict
	signed, signature []byte
	// unsigned marks a reply in version 1, from a master that may speak it.
	unsigned bool
}

func (a *signIn) run(ctx context.Context, requests *pool) (*session, error) {
	var err error
	if a.pinned, err = readPin(a.opts); err != nil {
		return nil, err
	}
	request, err := a.request()
	if err != nil {
		return nil, err
	}
	began := time.Now()
	answer, err := requests.exchange(ctx, request, a.opts.signInTimeout)
	if err != nil {
		return nil, err
	}
	reply, err := a.unpack(answer)
	if err != nil {
		return nil, err
	}
	if !reply.load.Has("pub_key") {
		return nil, a.refusal(reply)
	}
	s, err := a.accept(reply)
	if err != nil {
		return nil, err
	}
	s.began = began
	return s, nil
}

func (a *signIn) request() ([]byte, error) {
	load := value.DictOf("cmd", "_auth", "id", a.opts.id, "nonce", a.nonce, "pub", a.key.Public().PEM(),
		"enc_algo", string(a.opts.encryption), "sig_algo", string(a.opts.signing))
	if a.opts.autosignGrains.Len() > 0 {
		load.Set("autosign_grains", a.opts.autosignGrains)
	}
	if a.pinned != nil {
		token, err := a.pinned.Encrypt(a.opts.encryption, []byte(a.token))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pinPath(a.opts), err)
		}
		load.Set("token", token)
	}
	return msgpack.MarshalForMaster(value.DictOf("enc", "clear", "load", load, "version", protocolVersion))
}

func (a *signIn) unpack(answer value.Value) (signInReply, error) {
	envelope, ok := answer.(*value.Dict)
	if !ok {
		return signInReply{}, fmt.Errorf("%w: it answered the sign-in with %.100s; see its log", ErrRefused, value.Repr(answer))
	}
	if unsigned := envelope.GetDict("load"); unsigned != nil || !envelope.Has("load") || !envelope.Has("sig") {
		switch unsigned.GetStr("ret") {
		case "bad enc algo":
			return signInReply{}, fmt.Errorf("%w: it does not allow the encryption_algorithm %s", ErrRefused, a.opts.encryption)
		case "bad sig algo":
			return signInReply{}, fmt.Errorf("%w: it does not allow the signing_algorithm %s", ErrRefused, a.opts.signing)
		}
		return a.unpackUnsigned(envelope)
	}

	reply := signInReply{signed: binaryField(envelope, "load"), signature: binaryField(envelope, "sig")}
	var err error
	if reply.load, err = msgpack.UnmarshalUntrustedDict(reply.signed); err != nil {
		return reply, fmt.Errorf("%w: %w", ErrUntrusted, err)
	}
	if reply.load.GetStr("nonce") != a.nonce {
		return reply, fmt.Errorf("%w: its nonce is not the one that was sent, so it may be a replay", ErrUntrusted)
	}
	return reply, nil
}

// unpackUnsigned reads a reply in version 1, where an acceptance has no envelope.
func (a *signIn) unpackUnsigned(envelope *value.Dict) (signInReply, error) {
	load := cmp.Or(envelope.GetDict("load"), envelope)
	if load.GetBool("cluster_retry") || !load.Has("ret") && !load.Has("pub_key") {
		return signInReply{}, unsealedError(envelope)
	}
	return signInReply{load: load, unsigned: true}, a.signing.mayBeUnsigned()
}

// refusal words a reply that has no key in it, so that only a pinned key can verify it.
func (a *signIn) refusal(reply signInReply) error {
	verdict := reply.load.Get("ret")
	if a.pinned != nil && !reply.unsigned && a.pinned.Verify(a.opts.signing, reply.signed, reply.signature) != nil {
		// A new key that may replace the pin shows itself only once ours is accepted.
		if mayChange := a.opts.masterSignKey != "" || a.opts.openMode; !mayChange || verdict != value.True {
			return keyChangedError(a.opts)
		}
	}
	switch verdict {
	case value.True:
		finger, _ := a.key.Public().Fingerprint(a.opts.hashType)
		textFinger, _ := a.key.Public().TextFingerprint(a.opts.hashType)
		return fmt.Errorf("%w: run 'salt-key -a %s' on %s (the key's fingerprint is %s, or for salt-key 3008 %s)",
			ErrKeyPending, a.opts.id, a.opts.master, finger, textFinger)
	case value.False:
		return fmt.Errorf("%w: it was rejected, or another key is accepted under this id; "+
			"if this minion should join, run 'salt-key -d %s' on %s and accept its key anew",
			ErrKeyRejected, a.opts.id, a.opts.master)
	case value.Str("full"):
		return fmt.Errorf("%w: raise that setting on %s, or use another master", ErrMasterFull, a.opts.master)
	}
	return fmt.Errorf("%w: it answered the sign-in with %.100s; see its log", ErrRefused, value.Repr(verdict))
}

// accept makes the session. The master's key is pinned only after every check has passed.
func (a *signIn) accept(reply signInReply) (*session, error) {
	master, err := crypto.ParsePublicKey(reply.load.GetStr("pub_key"))
	if err != nil {
		return nil, fmt.Errorf("%w: its key is %w", ErrUntrusted, err)
	}
	known := a.pinned != nil && a.pinned.Equal(master)
	if err := a.checkMasterKey(master, known, reply.load); err != nil {
		return nil, err
	}
	if !reply.unsigned {
		if err := master.Verify(a.opts.signing, reply.signed, reply.signature); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUntrusted, err)
		}
	}
	s, err := a.newSession(master, known, reply)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUntrusted, err)
	}
	if a.opts.dryRun {
		return s, nil
	}
	if !known {
		if err := a.pin(master); err != nil {
			return nil, err
		}
	}
	a.signing.note(s)
	return s, nil
}

func (a *signIn) newSession(master *crypto.PublicKey, known bool, reply signInReply) (*session, error) {
	load, secrets := reply.load, map[string]string{}
	for _, name := range []string{"aes", "session", "token"} {
		if load.Has(name) {
			plain, err := a.key.Decrypt(a.opts.encryption, binaryField(load, name))
			if err != nil {
				return nil, fmt.Errorf("its %s is not encrypted to this minion's key with %s", name, a.opts.encryption)
			}
			secrets[name] = string(plain)
		}
	}
	sum := sha256.Sum256([]byte(secrets["aes"]))
	if master.VerifyX931([]byte(hex.EncodeToString(sum[:])), binaryField(load, "sig")) != nil {
		return nil, errors.New("its AES key is not signed by the master")
	}
	// Under auth_mode 2 the token follows the key, perhaps as the repr of its bytes.
	aes, joinedToken, _ := strings.Cut(secrets["aes"], "_|-")
	if known && secrets["token"] != a.token && !strings.Contains(joinedToken, a.token) {
		return nil, errors.New("it does not echo the token that was encrypted to the master's key")
	}

	port, err := strconv.ParseUint(load.GetStr("publish_port"), 10, 16)
	if err != nil {
		return nil, errors.New("it names no publish_port")
	}
	tok, err := a.key.SignX931([]byte("salt"))
	if err != nil {
		return nil, err
	}
	protocol := protocolVersion
	if reply.unsigned {
		protocol, secrets["session"] = 1, ""
	} else if secrets["session"] == "" {
		protocol = 2
	}
	return sessionFrom(value.DictOf("format", sessionFormat, "protocol", protocol, "aes", aes, "session", secrets["session"],
		"tok", tok, "master_key", master.PEM(), "publish_port", int(port)))
}
