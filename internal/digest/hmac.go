package digest

import (
	"crypto/hmac"
	"hash"
)

// HMAC returns the raw HMAC of a message.
func HMAC(algorithm, key, message string) ([]byte, error) {
	if _, err := New(algorithm); err != nil {
		return nil, err
	}
	mac := hmac.New(func() hash.Hash {
		h, _ := New(algorithm)
		return h
	}, []byte(key))
	mac.Write([]byte(message))
	return mac.Sum(nil), nil
}
