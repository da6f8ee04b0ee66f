package transport

import (
	"context"
	"errors"
	"fmt"

	"pinch/crypto"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// Pillar has the master compile the minion's pillar. The fields are grains, which the master also stores for
// targeting, and optionally saltenv, pillarenv, pillar_override, extra_minion_data, ext and clean_cache.
// Errors in rendering come back in the pillar, under "_errors".
func (c *Client) Pillar(ctx context.Context, fields *value.Dict) (*value.Dict, error) {
	load := value.DictOf("ver", "2", "grains", value.NewDict(), "saltenv", nil, "pillarenv", nil,
		"pillar_override", value.NewDict(), "extra_minion_data", value.NewDict())
	load.Update(fields)
	answer, err := c.Request(ctx, "_pillar", load)
	if err != nil {
		return nil, err
	}
	pillar, ok := answer.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("%w: it failed to compile the pillar; see its log", ErrRefused)
	}
	return pillar, nil
}

// openPillar reads a reply that is sealed with a key of its own, encrypted to the minion, and from version 2 on
// signed by the master.
func (c *Client) openPillar(ctx context.Context, s *session, envelope *value.Dict, nonce string) (value.Value, error) {
	packed, err := c.decryptPillar(ctx, envelope)
	if err != nil {
		return nil, fmt.Errorf("%w: pillar: %w", ErrNoAnswer, err)
	}
	if s.isUnsigned() {
		content, err := msgpack.Unmarshal(packed)
		if err != nil {
			return nil, fmt.Errorf("%w: pillar: %w", ErrNoAnswer, err)
		}
		return content, nil
	}
	signed, _ := msgpack.UnmarshalUntrustedDict(packed) // anything else has no signature, and fails below
	data, signature := binaryField(signed, "data"), binaryField(signed, "sig")
	if err = s.verify(c.opts.signing, data, signature); err != nil {
		// A session key outlives a restart of the master, even one with a new, properly signed key.
		if renewed, renewErr := c.renew(ctx, s); renewErr == nil {
			err = renewed.verify(c.opts.signing, data, signature)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: pillar: %w", ErrNoAnswer, err)
	}
	load, err := msgpack.UnmarshalDict(data)
	if err != nil {
		return nil, fmt.Errorf("%w: pillar: %w", ErrNoAnswer, err)
	}
	if load.GetStr("nonce") != nonce || !value.Equal(load.Get("key"), envelope.Get("key")) {
		return nil, fmt.Errorf("%w: the pillar was signed for another request", ErrNoAnswer)
	}
	return value.OrNone(load.Get("pillar")), nil
}

func (c *Client) decryptPillar(ctx context.Context, envelope *value.Dict) ([]byte, error) {
	private, err := c.privateKey(ctx)
	if err != nil {
		return nil, err
	}
	keyText, err := private.Decrypt(c.opts.encryption, binaryField(envelope, "key"))
	if err != nil {
		return nil, errors.New("it is not encrypted to this minion's key")
	}
	key, err := crypto.ParseSharedKey(string(keyText))
	if err != nil {
		return nil, err
	}
	return key.Open(binaryField(envelope, "pillar"))
}
