// Package crypto has Salt's cryptography: sealed blobs, the RSA schemes and the minion's key files.
package crypto

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
)

const (
	aesKeySize  = 24
	hmacKeySize = 32
	// marker starts the content of every blob. It dates from when Salt sent pickles.
	marker = "pickle::"
)

// ErrWrongKey says that a blob was sealed with another key, or changed on its way.
var ErrWrongKey = errors.New("the message does not authenticate under the current key")

// SharedKey seals and opens blobs with AES-192-CBC and HMAC-SHA256.
type SharedKey struct {
	block   cipher.Block
	hmacKey []byte
}

// ParseSharedKey reads a key string as a master hands it out.
func ParseSharedKey(text string) (*SharedKey, error) {
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(raw) != aesKeySize+hmacKeySize {
		return nil, errors.New("malformed AES key string")
	}
	block, err := aes.NewCipher(raw[:aesKeySize])
	if err != nil {
		return nil, err
	}
	return &SharedKey{block: block, hmacKey: raw[aesKeySize:]}, nil
}

// Seal encrypts and authenticates content.
func (k *SharedKey) Seal(content []byte) []byte {
	padding := aes.BlockSize - (len(marker)+len(content))%aes.BlockSize
	blob := make([]byte, aes.BlockSize, aes.BlockSize+len(marker)+len(content)+padding+sha256.Size)
	rand.Read(blob)
	blob = append(append(blob, marker...), content...)
	blob = append(blob, slices.Repeat([]byte{byte(padding)}, padding)...)

	iv, body := blob[:aes.BlockSize], blob[aes.BlockSize:]
	cipher.NewCBCEncrypter(k.block, iv).CryptBlocks(body, body)
	return append(blob, k.mac(blob)...)
}

// Open returns the content of a blob. Nothing is decrypted before the blob has authenticated.
func (k *SharedKey) Open(blob []byte) ([]byte, error) {
	end := len(blob) - sha256.Size
	if end < 2*aes.BlockSize || end%aes.BlockSize != 0 || !hmac.Equal(blob[end:], k.mac(blob[:end])) {
		return nil, ErrWrongKey
	}
	plain := make([]byte, end-aes.BlockSize)
	cipher.NewCBCDecrypter(k.block, blob[:aes.BlockSize]).CryptBlocks(plain, blob[aes.BlockSize:end])

	padding := int(plain[len(plain)-1])
	if padding == 0 || padding > aes.BlockSize {
		return nil, errors.New("malformed padding in a sealed message")
	}
	content, ok := bytes.CutPrefix(plain[:len(plain)-padding], []byte(marker))
	if !ok {
		return nil, errors.New("malformed content in a sealed message")
	}
	return content, nil
}

func (k *SharedKey) mac(data []byte) []byte {
	mac := hmac.New(sha256.New, k.hmacKey)
	mac.Write(data)
	return mac.Sum(nil)
}
