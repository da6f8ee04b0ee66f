package pwhash

import (
	"bytes"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"strconv"
	"strings"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // x/crypto/bcrypt cannot hash with a given salt
)

// shaCrypt is Ulrich Drepper's SHA-crypt.
func shaCrypt(newHash func() hash.Hash, prefix string, password []byte, setting string) (string, error) {
	rounds := 5000
	if rest, ok := strings.CutPrefix(setting, "rounds="); ok {
		var count string
		count, setting, _ = strings.Cut(rest, "$")
		var err error
		if rounds, err = strconv.Atoi(count); err != nil || rounds < 1000 || rounds > 999_999_999 {
			return "", errors.New("the rounds in a salt must be from 1000 to 999999999")
		}
		prefix += fmt.Sprintf("rounds=%d$", rounds)
	}
	h, salt := newHash(), plainSalt(setting, 16)

	alternate := sumOf(h, password, salt, password)
	parts := [][]byte{password, salt, repeatTo(alternate, len(password))}
	for bits := len(password); bits > 0; bits >>= 1 {
		parts = append(parts, pick(bits%2 == 1, alternate, password))
	}
	sum := sumOf(h, parts...)
	maskedPassword := repeatTo(sumOf(h, bytes.Repeat(password, len(password))), len(password))
	maskedSalt := repeatTo(sumOf(h, bytes.Repeat(salt, 16+int(sum[0]))), len(salt))
	sum = stretch(h, rounds, sum, maskedPassword, maskedSalt)
	return prefix + string(salt) + "$" + encode(sum, shaOrder(len(sum))), nil
}

// shaOrder takes a byte from each third of the sum in turn. SHA-512 rotates the turns one way, and SHA-256 the other.
func shaOrder(size int) []int {
	third, turn := size/3, size%3
	var order []int
	for i := range third {
		for j := range 3 {
			order = append(order, i+third*((j+turn*i)%3))
		}
	}
	for i := size - 1; i >= 3*third; i-- {
		order = append(order, i)
	}
	return order
}

// md5Crypt is Poul-Henning Kamp's scheme.
func md5Crypt(password []byte, setting string) string {
	const prefix = "$1$"
	h, salt := md5.New(), plainSalt(setting, 8)
	parts := [][]byte{password, []byte(prefix), salt, repeatTo(sumOf(h, password, salt, password), len(password))}
	for bits := len(password); bits > 0; bits >>= 1 {
		parts = append(parts, pick(bits%2 == 1, []byte{0}, password[:1]))
	}
	sum := stretch(h, 1000, sumOf(h, parts...), password, salt)
	return prefix + string(salt) + "$" + encode(sum, []int{0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11})
}

func stretch(h hash.Hash, rounds int, sum, password, salt []byte) []byte {
	for i := range rounds {
		odd := i%2 == 1
		sum = sumOf(h, pick(odd, password, sum), pick(i%3 != 0, salt, nil), pick(i%7 != 0, password, nil), pick(odd, sum, password))
	}
	return sum
}

func sumOf(h hash.Hash, parts ...[]byte) []byte {
	h.Reset()
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

func repeatTo(block []byte, size int) []byte { return bytes.Repeat(block, size/len(block)+1)[:size] }

func pick(first bool, a, b []byte) []byte {
	if first {
		return a
	}
	return b
}

const bcryptSaltLength = 22

// bcrypt is OpenBSD's scheme, version 2b.
func bcrypt(password []byte, setting string) (string, error) {
	encoding := base64.NewEncoding("./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789").WithPadding(base64.NoPadding)
	cost, salt := 12, make([]byte, 16)
	if setting == "" {
		rand.Read(salt)
	} else {
		costText, saltText, _ := strings.Cut(setting, "$")
		cost, _ = strconv.Atoi(costText)
		salt, _ = encoding.DecodeString(saltText[:min(len(saltText), bcryptSaltLength)])
		if cost < 4 || cost > 31 || len(salt) != 16 {
			return "", errors.New("a blowfish salt is a cost from 04 to 31, a $ and 22 characters")
		}
	}

	key := append(password, 0)
	cipher, err := blowfish.NewSaltedCipher(key, salt)
	if err != nil {
		return "", err
	}
	for range uint64(1) << cost {
		blowfish.ExpandKey(key, cipher)
		blowfish.ExpandKey(salt, cipher)
	}
	text := []byte("OrpheanBeholderScryDoubt")
	for at := 0; at < len(text); at += blowfish.BlockSize {
		for range 64 {
			cipher.Encrypt(text[at:], text[at:])
		}
	}
	return fmt.Sprintf("$2b$%02d$%s%s", cost, encoding.EncodeToString(salt), encoding.EncodeToString(text[:23])), nil
}
