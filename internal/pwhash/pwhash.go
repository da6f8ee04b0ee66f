// Package pwhash makes the password hashes of crypt(3), without libc.
package pwhash

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"strings"
)

// Hash hashes a password by sha512, sha256, blowfish or md5.
//
// The salt is all that stands between the algorithm's id and the hash, so it may carry a cost: "rounds=9000$abc", or
// for blowfish "12$" and 22 characters. An empty salt is made up at random.
func Hash(algorithm, password, salt string) (string, error) {
	if strings.ContainsAny(salt, ":\n") {
		return "", errors.New("a salt cannot hold a colon or a line break")
	}
	switch algorithm {
	case "sha512":
		return shaCrypt(sha512.New, "$6$", []byte(password), salt)
	case "sha256":
		return shaCrypt(sha256.New, "$5$", []byte(password), salt)
	case "blowfish":
		return bcrypt([]byte(password), salt)
	case "md5":
		return md5Crypt([]byte(password), salt), nil
	}
	return "", fmt.Errorf("Cannot hash using '%s' hash algorithm. The supported algorithms are: sha512, sha256, blowfish, md5.", algorithm)
}

// Setting returns the algorithm and salt with which Hash would make this hash again. A lock mark in front is passed over.
func Setting(hash string) (algorithm, salt string, ok bool) {
	parts := strings.Split(strings.TrimLeft(hash, "!"), "$")
	if len(parts) < 4 || parts[0] != "" {
		return "", "", false
	}
	salt = strings.Join(parts[2:len(parts)-1], "$")
	switch last := parts[len(parts)-1]; parts[1] {
	case "6":
		return "sha512", salt, true
	case "5":
		return "sha256", salt, true
	case "1":
		return "md5", salt, true
	case "2b":
		return "blowfish", salt + "$" + last[:min(len(last), bcryptSaltLength)], true
	}
	return "", "", false
}

const alphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// plainSalt cuts a salt to size, or makes one up.
func plainSalt(salt string, size int) []byte {
	if salt != "" {
		salt, _, _ = strings.Cut(salt, "$")
		return []byte(salt[:min(len(salt), size)])
	}
	fresh := make([]byte, size)
	rand.Read(fresh)
	for i, b := range fresh {
		fresh[i] = alphabet[b%64]
	}
	return fresh
}

// encode writes the bytes of sum in the given order, three at a time and lowest bits first.
func encode(sum []byte, order []int) string {
	var text []byte
	for ; len(order) > 0; order = order[min(3, len(order)):] {
		group, bits := order[:min(3, len(order))], 0
		for _, i := range group {
			bits = bits<<8 | int(sum[i])
		}
		for range len(group) + 1 {
			text, bits = append(text, alphabet[bits%64]), bits>>6
		}
	}
	return string(text)
}
