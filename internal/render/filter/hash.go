package filter

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"

	"pinch/internal/digest"
	"pinch/internal/py"
	"pinch/internal/pyrand"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

func hashFilters() map[string]function {
	return map[string]function{
		"base64_decode": onText(decodeBase64),
		"base64_encode": onText(encodeBase64),
		"hmac":          checkHMAC,
		"hmac_compute":  computeHMAC,
		"md5":           onText(hashWith("md5")),
		"rand_str":      randomHash,
		"random_hash":   randomHash,
		"sha1":          onText(hashWith("sha1")),
		"sha256":        onText(hashWith("sha256")),
		"sha512":        onText(hashWith("sha512")),
		"uuid":          onText(nameUUID),
	}
}

func encodeBase64(text string) (value.Value, error) {
	return value.Str(base64.StdEncoding.EncodeToString([]byte(text))), nil
}

func decodeBase64(text string) (value.Value, error) {
	data, err := textenc.FromBase64(text)
	return textenc.StrOrBytes(data), err
}

func hashWith(algorithm string) func(string) (value.Value, error) {
	return func(text string) (value.Value, error) {
		sum, err := digest.Bytes(algorithm, []byte(text))
		return value.Str(sum), err
	}
}

func checkHMAC(c call) (value.Value, error) {
	var message, key, challenge string
	if err := c.unpack("string", &message, "shared_secret", &key, "challenge_hmac", &challenge); err != nil {
		return nil, err
	}
	sum, err := digest.HMAC("sha256", key, message)
	return value.Bool(hmac.Equal([]byte(base64.StdEncoding.EncodeToString(sum)), []byte(challenge))), err
}

func computeHMAC(c call) (value.Value, error) {
	var message, key string
	if err := c.unpack("string", &message, "shared_secret", &key); err != nil {
		return nil, err
	}
	sum, err := digest.HMAC("sha256", key, message)
	return value.Str(hex.EncodeToString(sum)), err
}

func randomHash(c call) (value.Value, error) {
	var size, algorithm value.Value = value.Int(9999999999), nil
	if err := c.unpack("size?", &size, "hash_type?", &algorithm); err != nil {
		return nil, err
	}
	largest, ok := value.AsBig(size)
	if !ok || largest.Sign() < 0 {
		return nil, py.ValueError("the size must be an integer that is not negative")
	}
	if !value.Truth(algorithm) {
		algorithm = value.Str("md5")
	}
	return hashWith(value.String(algorithm))(pyrand.Rand{}.BelowBig(new(big.Int).Add(largest, big.NewInt(1))).String())
}

// nameUUID is a version 5 UUID in Salt's namespace.
func nameUUID(name string) (value.Value, error) {
	const namespace = "\x91\x63\x3e\xbf\x1c\x86\x5e\x33\x93\x5a\x28\x06\x1f\x4b\x48\x0e"
	id := sha1.Sum([]byte(namespace + name))
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80
	return value.Str(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])), nil
}
