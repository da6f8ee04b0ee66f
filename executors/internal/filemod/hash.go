package filemod

import (
	"context"
	"strings"

	"pinch/internal/digest"
	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type sumArgs struct {
	Path module.Path `salt:"path"`
	Form string      `salt:"form,default=sha256"`
}

type hashArgs struct {
	sumArgs
	_ module.Ignored `salt:"chunk_size,default=65536"`
}

// getHash returns the digest of a file in hex.
func getHash(_ context.Context, _ *module.Env, a hashArgs) (value.Value, error) {
	sum, err := fileops.SumOf(a.Form, string(a.Path))
	return value.Str(sum.Hex), err
}

// getSum is file.get_hash that returns "File not found" instead of failing.
func getSum(ctx context.Context, env *module.Env, a sumArgs) (value.Value, error) {
	if !pypath.IsFile(string(a.Path)) {
		return value.Str("File not found"), nil
	}
	return getHash(ctx, env, hashArgs{sumArgs: a})
}

type checkHashArgs struct {
	Path module.Path `salt:"path"`
	Hash value.Value `salt:"file_hash"`
}

// checkHash reports whether a file has a digest, given bare or as "type=digest" or "type:digest".
func checkHash(_ context.Context, _ *module.Env, a checkHashArgs) (value.Value, error) {
	hex, isText := value.AsText(a.Hash)
	if !isText {
		return nil, module.Invalidf("hash must be a string")
	}
	algorithm := digest.ByHexLength(len(hex))
	if at := strings.IndexAny(hex, ":="); at >= 0 {
		algorithm, hex = hex[:at], hex[at+1:]
	} else if algorithm == "" {
		return nil, module.Invalidf("Hash %s (length: %d) could not be matched to a supported hash type. "+
			"The supported hash types and lengths are: %s", hex, len(hex), fileops.HashLengths)
	}
	sum, err := fileops.SumOf(algorithm, string(a.Path))
	return value.Bool(sum.Hex == hex), err
}

type sourceSumArgs struct {
	FileName  string `salt:"file_name,default=''"`
	Source    string `salt:"source,default=''"`
	Hash      string `salt:"source_hash,default=None"`
	HashName  string `salt:"source_hash_name,default=None"`
	Saltenv   string `salt:"saltenv,default=base"`
	VerifySSL bool   `salt:"verify_ssl,default=True"`
	fileops.Signers
	fileops.SigBackend
}

// getSourceSum reads a source_hash, which may be a digest or the place of a list of them, and returns
// its hash_type and hsum.
func getSourceSum(ctx context.Context, env *module.Env, a sourceSumArgs) (value.Value, error) {
	source := fileops.Source{URL: a.Source, Hash: a.Hash, HashName: a.HashName, Saltenv: a.Saltenv, Insecure: !a.VerifySSL}
	sum, err := source.Sum(ctx, env, a.FileName)
	return sum.Dict(), err
}

type extractHashArgs struct {
	List     string `salt:"hash_fn"`
	HashType string `salt:"hash_type,default=sha256"`
	FileName string `salt:"file_name,default=''"`
	Source   string `salt:"source,default=''"`
	HashName string `salt:"source_hash_name,default=None"`
}

// extractHash picks a file's digest out of a local list such as SHA256SUMS, or returns None.
func extractHash(_ context.Context, _ *module.Env, a extractHashArgs) (value.Value, error) {
	sum, err := fileops.Source{URL: a.Source, HashName: a.HashName}.FindSum(a.List, a.HashType, a.FileName)
	if sum.Hex == "" {
		return value.None, err
	}
	return sum.Dict(), nil
}
