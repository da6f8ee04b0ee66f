package crypto

import (
	"bytes"
	"errors"
	"slices"
	"testing"
)

// FuzzSealed holds that content comes back from a blob, that nothing opens without the key, and that whoever has
// the key, as every minion does, can get no more than an error out of a malformed blob.
func FuzzSealed(f *testing.F) {
	key := sure(ParseSharedKey(saltKey))
	sealed := key.Seal([]byte("content"))
	for _, seed := range [][]byte{nil, make([]byte, 16), make([]byte, 32), sealed[:32]} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if content, err := key.Open(key.Seal(data)); err != nil || !bytes.Equal(content, data) {
			t.Errorf("it came back as %x, %v", content, err)
		}
		if _, err := key.Open(data); !errors.Is(err, ErrWrongKey) {
			t.Errorf("without an HMAC: %v", err)
		}
		if content, err := key.Open(slices.Concat(data, key.mac(data))); err == nil && len(key.Seal(content)) != len(data)+hmacKeySize {
			t.Errorf("it opens as %x, which seals to another length", content)
		}
	})
}
