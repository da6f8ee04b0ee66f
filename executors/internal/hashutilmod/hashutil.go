// Package hashutilmod is Salt's hashutil module: digests, HMACs and base64.
package hashutilmod

import (
	"context"
	"crypto/hmac"
	"encoding/base64"
	"encoding/hex"
	"os"
	"strings"

	"pinch/internal/digest"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("base64_b64decode", decode),
		module.Def("base64_b64encode", encode),
		module.Def("base64_decodefile", decodeToFile),
		module.Def("base64_decodestring", decode),
		module.Def("base64_encodefile", encodeFile),
		module.Def("base64_encodestring", encodeLines),
		module.Def("digest", digestText),
		module.Def("digest_file", digestFile),
		module.Def("github_signature", githubSignature),
		module.Def("hmac_compute", computeHMAC),
		module.Def("hmac_signature", checkHMAC),
		module.Def("md5_digest", md5Digest),
		module.Def("sha256_digest", sha256Digest),
		module.Def("sha512_digest", sha512Digest),
	}
}

type textArgs struct {
	Text string `salt:"instr"`
}

// encode returns text in base64, on one line.
func encode(_ context.Context, _ *module.Env, a textArgs) (value.Value, error) {
	return value.Str(base64.StdEncoding.EncodeToString([]byte(a.Text))), nil
}

// encodeLines returns text in base64, in lines of 76 characters.
func encodeLines(_ context.Context, _ *module.Env, a textArgs) (value.Value, error) {
	return value.Str(textenc.Base64Lines(a.Text)), nil
}

// decode returns what a base64 text holds: a string if that is UTF-8, and else bytes.
func decode(_ context.Context, _ *module.Env, a textArgs) (value.Value, error) {
	data, err := textenc.FromBase64(a.Text)
	return textenc.StrOrBytes(data), err
}

type encodeFileArgs struct {
	Path string `salt:"fname"`
}

// encodeFile returns a file's content in base64, in lines of 76 characters.
func encodeFile(_ context.Context, _ *module.Env, a encodeFileArgs) (value.Value, error) {
	data, err := os.ReadFile(a.Path)
	if err != nil {
		return nil, module.PathError(module.Path(a.Path), err)
	}
	return value.Str(textenc.Base64Lines(string(data))), nil
}

type decodeToFileArgs struct {
	textArgs
	Path string `salt:"outfile"`
}

// decodeToFile writes what a base64 text holds to a file.
func decodeToFile(_ context.Context, _ *module.Env, a decodeToFileArgs) (value.Value, error) {
	data, err := textenc.FromBase64(a.Text)
	if err != nil {
		return nil, err
	}
	if err := host.WriteFile(a.Path, []byte(data), host.WriteOptions{FollowSymlinks: true}); err != nil {
		return nil, module.Errorf("%s", module.OSErrorText(err))
	}
	return value.True, nil
}

type digestArgs struct {
	textArgs
	Algorithm string `salt:"checksum,default=md5"`
}

// digestText returns the md5, sha256 or sha512 digest of a text, in hex.
func digestText(_ context.Context, _ *module.Env, a digestArgs) (value.Value, error) {
	if err := checkAlgorithm(a.Algorithm); err != nil {
		return nil, err
	}
	sum, err := digest.Bytes(a.Algorithm, []byte(a.Text))
	return value.Str(sum), err
}

func checkAlgorithm(name string) error {
	if name != "md5" && name != "sha256" && name != "sha512" {
		return module.Errorf("Hash func '%s' is not supported.", name)
	}
	return nil
}

type digestFileArgs struct {
	Path      string `salt:"infile"`
	Algorithm string `salt:"checksum,default=md5"`
}

// digestFile returns the md5, sha256 or sha512 digest of a file, in hex.
func digestFile(_ context.Context, _ *module.Env, a digestFileArgs) (value.Value, error) {
	if !pypath.IsFile(a.Path) {
		return nil, module.Errorf("File path '%s' not found.", a.Path)
	}
	if err := checkAlgorithm(a.Algorithm); err != nil {
		return nil, err
	}
	sum, err := digest.File(a.Algorithm, a.Path)
	return value.Str(sum), err
}

// md5Digest returns the MD5 digest of a text, in hex.
func md5Digest(ctx context.Context, env *module.Env, a textArgs) (value.Value, error) {
	return digestText(ctx, env, digestArgs{a, "md5"})
}

// sha256Digest returns the SHA-256 digest of a text, in hex.
func sha256Digest(ctx context.Context, env *module.Env, a textArgs) (value.Value, error) {
	return digestText(ctx, env, digestArgs{a, "sha256"})
}

// sha512Digest returns the SHA-512 digest of a text, in hex.
func sha512Digest(ctx context.Context, env *module.Env, a textArgs) (value.Value, error) {
	return digestText(ctx, env, digestArgs{a, "sha512"})
}

type hmacArgs struct {
	Message string `salt:"string"`
	Key     string `salt:"shared_secret"`
}

// computeHMAC returns the HMAC-SHA256 of a text, in hex.
func computeHMAC(_ context.Context, _ *module.Env, a hmacArgs) (value.Value, error) {
	sum, err := digest.HMAC("sha256", a.Key, a.Message)
	return value.Str(hex.EncodeToString(sum)), err
}

type challengeArgs struct {
	hmacArgs
	Challenge string `salt:"challenge_hmac"`
}

// checkHMAC reports whether a challenge is the HMAC-SHA256 of a text, in base64.
func checkHMAC(_ context.Context, _ *module.Env, a challengeArgs) (value.Value, error) {
	sum, err := digest.HMAC("sha256", a.Key, a.Message)
	return value.Bool(hmac.Equal([]byte(base64.StdEncoding.EncodeToString(sum)), []byte(a.Challenge))), err
}

// githubSignature checks a webhook's signature of the form "sha256=hex".
func githubSignature(_ context.Context, _ *module.Env, a challengeArgs) (value.Value, error) {
	algorithm, challenge, ok := strings.Cut(a.Challenge, "=")
	if !ok {
		return nil, module.Invalidf("challenge_hmac must have the form algorithm=hex")
	}
	sum, err := digest.HMAC(algorithm, a.Key, a.Message)
	return value.Bool(hmac.Equal([]byte(hex.EncodeToString(sum)), []byte(challenge))), err
}
