package crypto

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	_ "crypto/sha1" // Salt's default for both schemes
	"errors"
	"fmt"
)

// Encryption names an RSA encryption scheme, as Salt's encryption_algorithm does.
type Encryption string

// Signing names an RSA signature scheme, as Salt's signing_algorithm does.
type Signing string

// The schemes that Salt has.
const (
	OAEPSHA1   Encryption = "OAEP-SHA1"
	OAEPSHA224 Encryption = "OAEP-SHA224"

	PKCS1v15SHA1   Signing = "PKCS1v15-SHA1"
	PKCS1v15SHA224 Signing = "PKCS1v15-SHA224"
)

var errBadSignature = errors.New("the signature does not match")

func (e Encryption) hash() (crypto.Hash, error) {
	switch e {
	case OAEPSHA1:
		return crypto.SHA1, nil
	case OAEPSHA224:
		return crypto.SHA224, nil
	}
	return 0, fmt.Errorf("unknown encryption_algorithm %.40q: use %s or %s", e, OAEPSHA1, OAEPSHA224)
}

func (s Signing) hash() (crypto.Hash, error) {
	switch s {
	case PKCS1v15SHA1:
		return crypto.SHA1, nil
	case PKCS1v15SHA224:
		return crypto.SHA224, nil
	}
	return 0, fmt.Errorf("unknown signing_algorithm %.40q: use %s or %s", s, PKCS1v15SHA1, PKCS1v15SHA224)
}

func sum(hash crypto.Hash, message []byte) []byte {
	h := hash.New()
	h.Write(message)
	return h.Sum(nil)
}

// Encrypt encrypts a short message to the key's owner.
func (k *PublicKey) Encrypt(scheme Encryption, message []byte) ([]byte, error) {
	hash, err := scheme.hash()
	if err != nil {
		return nil, err
	}
	return rsa.EncryptOAEP(hash.New(), rand.Reader, k.key, message, nil)
}

// Decrypt undoes Encrypt.
func (k *PrivateKey) Decrypt(scheme Encryption, ciphertext []byte) ([]byte, error) {
	hash, err := scheme.hash()
	if err != nil {
		return nil, err
	}
	return rsa.DecryptOAEP(hash.New(), nil, k.key, ciphertext, nil)
}

// Sign signs a message.
func (k *PrivateKey) Sign(scheme Signing, message []byte) ([]byte, error) {
	hash, err := scheme.hash()
	if err != nil {
		return nil, err
	}
	return rsa.SignPKCS1v15(nil, k.key, hash, sum(hash, message))
}

// Verify fails unless signature is the key owner's, over message.
func (k *PublicKey) Verify(scheme Signing, message, signature []byte) error {
	hash, err := scheme.hash()
	if err != nil {
		return err
	}
	if rsa.VerifyPKCS1v15(k.key, hash, sum(hash, message), signature) != nil {
		return errBadSignature
	}
	return nil
}
