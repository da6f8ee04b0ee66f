package crypto

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/digest"
)

const minKeySize = 2048

// PublicKey is an RSA public key, with the PEM text that it was read from: masters compare keys as text.
type PublicKey struct {
	key  *rsa.PublicKey
	text string
}

// PrivateKey is an RSA key pair.
type PrivateKey struct {
	key    *rsa.PrivateKey
	public *PublicKey
}

// generateKey makes a key pair of at least 2048 bits.
func generateKey(bits int) (*PrivateKey, error) {
	key, err := rsa.GenerateKey(rand.Reader, max(bits, minKeySize))
	if err != nil {
		return nil, err
	}
	return newPrivateKey(key)
}

func newPrivateKey(key *rsa.PrivateKey) (*PrivateKey, error) {
	der, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	if err != nil {
		return nil, err
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
	return &PrivateKey{key: key, public: &PublicKey{key: &key.PublicKey, text: cleanPEM(string(text))}}, nil
}

func parsePrivateKey(text []byte) (*PrivateKey, error) {
	block, _ := pem.Decode(text)
	switch {
	case block == nil:
		return nil, errors.New("not a PEM file")
	case block.Type == "ENCRYPTED PRIVATE KEY", block.Headers["DEK-Info"] != "":
		return nil, errors.New("the key has a passphrase")
	}
	if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
		return newPrivateKey(key)
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	if key, ok := parsed.(*rsa.PrivateKey); ok {
		return newPrivateKey(key)
	}
	return nil, errors.New("not an RSA private key")
}

func (k *PrivateKey) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(k.key)})
}

// Public returns the public half of the pair.
func (k *PrivateKey) Public() *PublicKey { return k.public }

// ParsePublicKey reads an RSA public key in PEM.
func ParsePublicKey(text string) (*PublicKey, error) {
	text = cleanPEM(text)
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil, errors.New("not a PEM file")
	}
	if key, err := x509.ParsePKCS1PublicKey(block.Bytes); err == nil {
		return &PublicKey{key: key, text: text}, nil
	}
	parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
	if key, ok := parsed.(*rsa.PublicKey); ok {
		return &PublicKey{key: key, text: text}, nil
	}
	return nil, errors.New("not an RSA public key")
}

// cleanPEM gives the form in which Salt sends and compares keys.
func cleanPEM(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")
}

// PEM returns the key's text, without a final newline.
func (k *PublicKey) PEM() string { return k.text }

// Equal reports whether both are the same key, however they are written.
func (k *PublicKey) Equal(other *PublicKey) bool { return k.key.Equal(other.key) }

// Fingerprint returns what key.finger shows: a hash of the PEM's base64 lines, under a hashlib name such as "sha256".
func (k *PublicKey) Fingerprint(hashType string) (string, error) {
	return fingerprint(hashType, k.base64Lines())
}

// TextFingerprint returns what salt-key 3008 shows for a minion's key: a hash of the whole PEM.
func (k *PublicKey) TextFingerprint(hashType string) (string, error) {
	return fingerprint(hashType, k.text)
}

// HasFingerprint reports whether want is the key's Fingerprint, or the hash of its whole text,
// which is what salt-key 3008 prints.
func (k *PublicKey) HasFingerprint(hashType, want string) (bool, error) {
	// Text around the PEM block could hide a second key, so only the block that was parsed counts.
	for _, text := range []string{k.base64Lines(), k.block(), strings.TrimSpace(k.block())} {
		got, err := fingerprint(hashType, text)
		if err != nil || strings.EqualFold(got, strings.TrimSpace(want)) {
			return err == nil, err
		}
	}
	return false, nil
}

func (k *PublicKey) block() string {
	block, _ := pem.Decode([]byte(k.text))
	return string(pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: block.Bytes}))
}

func (k *PublicKey) base64Lines() string {
	lines := strings.SplitAfter(strings.TrimSpace(k.block()), "\n")
	return strings.Join(lines[1:len(lines)-1], "")
}

func fingerprint(hashType, text string) (string, error) {
	hash, err := digest.New(hashType)
	if err != nil {
		return "", fmt.Errorf("hash_type: %w", err)
	}
	hash.Write([]byte(text))
	var pairs []string
	for _, b := range hash.Sum(nil) {
		pairs = append(pairs, hex.EncodeToString([]byte{b}))
	}
	return strings.Join(pairs, ":"), nil
}
