package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pinch/crypto"
	"pinch/internal/msgpack"
	"pinch/internal/poll"
	"pinch/internal/value"
)

// maxBadLoads is generous because a master's workers can disagree about a session key for as long as it lasts.
const maxBadLoads = 8

var errBadLoad = fmt.Errorf("%w: it keeps answering 'bad load'; "+
	"check this host's clock and the master's log, and restart the master if neither explains it", ErrNotDelivered)

// Request sends a command such as "_return" or "_file_list", and returns the master's answer. It signs in
// when there is no session or the master has replaced it.
//
// A master that is away is waited for, up to the request timeout, except that a "_return" fails at once, so that
// the caller can keep it. Only commands that change nothing are sent again when no answer comes.
func (c *Client) Request(ctx context.Context, cmd string, fields *value.Dict) (value.Value, error) {
	s, err := c.current(ctx)
	if err != nil {
		return nil, notDelivered(err)
	}
	waitingSince := time.Now()
	badLoads, silences := 0, 0
	for {
		answer, err := c.attempt(ctx, s, cmd, fields)
		switch {
		case err == nil:
			return answer, nil
		case ctx.Err() != nil:
			return nil, err
		case errors.Is(err, errBadLoad):
			if badLoads++; badLoads == maxBadLoads {
				return nil, err
			}
			renewed, renewErr := c.renew(ctx, s)
			if renewErr == nil {
				s = renewed
				continue
			}
			if err = notDelivered(renewErr); !masterAway(renewErr) {
				return nil, err
			}
		case errors.Is(err, ErrNoAnswer) && onlyReads(cmd):
			if silences++; silences == c.opts.requestTries {
				return nil, err
			}
			waitingSince = time.Now()
		case !errors.Is(err, ErrNotDelivered):
			return nil, err
		}

		waited := time.Since(waitingSince)
		if cmd == "_return" || waited > c.opts.requestTimeout || poll.Pause(ctx, retryDelay(waited)) != nil {
			return nil, err
		}
	}
}

// notDelivered words a failed sign-in for the request that needed it. The master's silence there says nothing
// about that request, so it must not match ErrNoAnswer, nor its refusal ErrRefused.
func notDelivered(signInErr error) error {
	switch {
	case errors.Is(signInErr, ErrNotDelivered):
		return signInErr
	case errors.Is(signInErr, ErrNoAnswer), errors.Is(signInErr, ErrRefused):
		return fmt.Errorf("%w: signing in: %s", ErrNotDelivered, signInErr.Error())
	}
	return fmt.Errorf("%w: %w", ErrNotDelivered, signInErr)
}

func onlyReads(cmd string) bool {
	switch cmd {
	case "_pillar", "_master_opts", "_master_tops", "_mine_get", "pub_ret":
		return true
	}
	return isFileServer(cmd)
}

func isFileServer(cmd string) bool {
	switch cmd {
	case "_serve_file", "_dir_list", "_symlink_list":
		return true
	}
	return strings.HasPrefix(cmd, "_file_") && cmd != "_file_recv"
}

// attempt sends the request once, with a fresh nonce and time.
func (c *Client) attempt(ctx context.Context, s *session, cmd string, fields *value.Dict) (value.Value, error) {
	nonce := ""
	if !s.isUnsigned() {
		nonce = newNonce()
	}
	request, err := c.seal(ctx, s, cmd, fields, nonce)
	if err != nil {
		return nil, err
	}
	reply, err := c.requests.exchange(ctx, request, c.opts.requestTimeout)
	if err != nil {
		return nil, err
	}
	if envelope, ok := reply.(*value.Dict); ok && cmd == "_pillar" && envelope.Has("key") {
		return c.openPillar(ctx, s, envelope, nonce)
	}
	if err := unsealedError(reply); err != nil {
		return nil, err
	}
	answer, err := c.open(ctx, s, []byte(reply.(value.Bytes)), nonce)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	if cmd == "_return" {
		return answer, c.checkReturn(answer)
	}
	return answer, nil
}

func (c *Client) seal(ctx context.Context, s *session, cmd string, fields *value.Dict, nonce string) ([]byte, error) {
	load := value.DictOf("cmd", cmd)
	load.Update(fields)
	load.Set("cmd", cmd)
	for _, reserved := range []string{"nonce", "tok", "sig"} {
		load.Delete(reserved)
	}
	// A master before version 3 passes on the fields that it does not expect, into events and keyword arguments.
	anonymous := !s.hasOwnKey() && (isFileServer(cmd) || cmd == "_master_opts")
	if !anonymous {
		load.Set("id", c.opts.id)
	}
	if s.hasOwnKey() {
		load.Set("ts", time.Now().Unix())
	}
	if cmd == "_return" && c.opts.signReturns {
		if err := c.sign(ctx, load); err != nil {
			return nil, err
		}
	}
	if !anonymous && (cmd != "_return" || s.hasOwnKey()) {
		load.Set("tok", s.fields.Get("tok"))
	}
	if nonce != "" {
		load.Set("nonce", nonce)
	}

	packed, err := msgpack.MarshalForMaster(load)
	if err != nil {
		return nil, err
	}
	return msgpack.Marshal(value.DictOf("enc", "aes", "load", s.requestKey.Seal(packed), "version", protocolVersion,
		"id", c.opts.id, "enc_algo", string(c.opts.encryption), "sig_algo", string(c.opts.signing)))
}

func (c *Client) sign(ctx context.Context, load *value.Dict) error {
	key, err := c.privateKey(ctx)
	if err != nil {
		return notDelivered(err)
	}
	packed, err := msgpack.MarshalForMaster(load)
	if err != nil {
		return err
	}
	signature, err := key.Sign(c.opts.signing, packed)
	load.Set("sig", signature)
	return err
}

// unsealedError words any reply but a blob. A blob has too many random bytes to pass for UTF-8.
func unsealedError(reply value.Value) error {
	switch reply := reply.(type) {
	case value.Bytes:
		return nil
	case value.Str:
		if reply == "bad load" {
			return errBadLoad
		}
	case *value.Dict:
		if reply.GetDict("load").GetBool("cluster_retry") {
			return fmt.Errorf("%w: its cluster is not ready", ErrNotDelivered)
		}
	}
	return fmt.Errorf("%w: it answered %.200s; see its log", ErrRefused, value.Repr(reply))
}

func (c *Client) open(ctx context.Context, s *session, blob []byte, nonce string) (value.Value, error) {
	content, err := s.requestKey.Open(blob)
	if errors.Is(err, crypto.ErrWrongKey) {
		// The master may have replaced the key while it worked on the request.
		if renewed, renewErr := c.renew(ctx, s); renewErr == nil {
			content, err = renewed.requestKey.Open(blob)
		}
	}
	if err != nil {
		return nil, err
	}
	packed, ok := bytes.CutPrefix(content, []byte(nonce))
	if !ok {
		return nil, errors.New("the reply's nonce is not the request's, so it may be a replay")
	}
	return msgpack.Unmarshal(packed)
}

// checkReturn finds the two ways in which a master says that it has dropped a return.
func (c *Client) checkReturn(answer value.Value) error {
	switch {
	case answer == value.False:
		return fmt.Errorf("%w: it wants a valid signature on each return; "+
			"set minion_sign_messages, and the master's signing_algorithm", ErrRefused)
	case answer == value.Str("") && c.opts.signReturns:
		return fmt.Errorf("%w: it failed on a signed return; set signing_algorithm in the master's own config", ErrRefused)
	case answer == value.Str(""):
		return fmt.Errorf("%w: it failed on the return; see its log", ErrRefused)
	}
	return nil
}
