package digest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The expected values are how hashlib's digests of "abc" begin.
func TestAlgorithms(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte("abc"), 0o600); err != nil {
		t.Fatal(err)
	}
	for algorithm, want := range map[string]string{
		"md5":        "900150983cd24fb0",
		"sha1":       "a9993e364706816a",
		"sha224":     "23097d223405d822",
		"SHA256":     "ba7816bf8f01cfea",
		"sha384":     "cb00753f45a35e8b",
		"sha512":     "ddaf35a193617aba",
		"sha512_224": "4634270f707b6a54",
		"sha512_256": "53048e2681941ef9",
		"sha3_224":   "e642824c3f8cf24a",
		"sha3_256":   "3a985da74fe225b2",
		"sha3_384":   "ec01498288516fc9",
		"sha3_512":   "b751850b1a57168a",
		"blake2b":    "ba80a53f981c4d0d",
		"blake2s":    "508c5e8c327c14e2",
	} {
		ofBytes, _ := Bytes(algorithm, []byte("abc"))
		if ofFile, err := File(algorithm, path); !strings.HasPrefix(ofBytes, want) || ofFile != ofBytes {
			t.Errorf("%s: got %s and %s, %v", algorithm, ofBytes, ofFile, err)
		}
	}
	if _, err := New("crc"); err == nil {
		t.Error("an unknown algorithm was accepted")
	}
}
