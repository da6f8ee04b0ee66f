package fileops

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"pinch/internal/digest"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// HashLengths is how Salt's messages list the digests that a source_hash may hold.
const HashLengths = "md5 (32), sha1 (40), sha224 (56), sha256 (64), sha384 (96), sha512 (128)"

// Sum is a digest in hex, and the name of its algorithm. The zero Sum is none.
type Sum struct{ Type, Hex string }

// SumOf returns the digest of a file.
func SumOf(algorithm, path string) (Sum, error) {
	hex, err := digest.File(algorithm, path)
	return Sum{algorithm, hex}, Worded(err)
}

// Dict returns Salt's source_sum.
func (s Sum) Dict() *value.Dict {
	if s.Hex == "" {
		return value.NewDict()
	}
	return value.DictOf("hash_type", s.Type, "hsum", s.Hex)
}

// Matches reports whether a file can be read and has this digest.
func (s Sum) Matches(path string) bool {
	actual, err := SumOf(s.Type, path)
	return err == nil && actual == s
}

// Sum reads the source_hash: a digest, "type=digest", or the path or URL of a list in which it looks for
// HashName, then for fileName, and then for the source's own name.
func (s Source) Sum(ctx context.Context, env *module.Env, fileName string) (Sum, error) {
	list := s.Hash
	if !filepath.IsAbs(list) {
		if !strings.Contains(list, "://") {
			return s.literalSum()
		}
		var err error
		if list, err = (Source{URL: s.Hash, Saltenv: s.Saltenv, Insecure: s.Insecure}).Fetch(ctx, env, Sum{}); err != nil {
			return Sum{}, err
		}
		if list == "" {
			return Sum{}, module.Errorf("Source hash file %s not found", Redact(s.Hash))
		}
	}
	sum, err := s.FindSum(list, "", fileName)
	if err == nil && sum.Hex == "" {
		err = s.badHash()
	}
	return Sum{sum.Type, strings.ToLower(sum.Hex)}, err
}

func (s Source) literalSum() (Sum, error) {
	named, hex, hasName := strings.Cut(s.Hash, "=")
	if named, hex = strings.TrimSpace(named), strings.TrimSpace(hex); !hasName {
		hex = named
	}
	byLength := digest.ByHexLength(len(hex))
	switch {
	case hasName && !isSourceHashType(named):
		return Sum{}, module.Errorf("Invalid hash type '%s'. Supported hash types are: sha512, sha384, sha256, sha224, sha1, md5. "+
			"Either remove the hash type and simply use '%s' as the source_hash, or change the hash type to a supported type.", named, hex)
	case byLength == "" || !isHex(hex):
		return Sum{}, s.badHash()
	case hasName && named != byLength:
		return Sum{}, module.Errorf("Invalid length (%d) for hash type '%s'. Either remove the hash type and simply use '%s' "+
			"as the source_hash, or change the hash type to '%s'", len(hex), named, hex, byLength)
	}
	return Sum{byLength, strings.ToLower(hex)}, nil
}

func isSourceHashType(name string) bool { return strings.Contains(", "+HashLengths, ", "+name+" (") }

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func (s Source) badHash() error {
	return module.Errorf("Source hash %s format is invalid. The supported formats are: 1) a hash, 2) an expression in the format "+
		"<hash_type>=<hash>, or 3) either a path to a local file containing hashes, or a URI of a remote hash file. "+
		"Supported protocols for remote hash files are: salt, file, http, https, ftp, swift, s3. The hash may also not be of "+
		"a valid length, the following are supported hash types and lengths: %s.", Redact(s.Hash), HashLengths)
}

// FindSum picks a digest of the given type, or of any, out of a list such as SHA256SUMS. If no line names the file,
// it is the first one; if there is none, the zero Sum.
func (s Source) FindSum(list, algorithm, fileName string) (Sum, error) {
	data, err := os.ReadFile(list)
	if err != nil {
		return Sum{}, Worded(err)
	}
	const spaces, separators = " \t", " \t\\/*"
	sourcePath, _, _ := strings.Cut(s.URL, "?")
	var byHashName, byFileName, bySource, first Sum
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		sum := sumInLine(line, algorithm)
		first = cmp.Or(first, sum)
		if namesFile(line, s.HashName, s.HashName, spaces) {
			byHashName = cmp.Or(byHashName, sum)
		}
		if namesFile(line, fileName, pypath.Base(fileName), separators) {
			byFileName = cmp.Or(byFileName, sum)
		}
		if namesFile(line, s.URL, pypath.Base(sourcePath), separators) {
			bySource = cmp.Or(bySource, sum)
		}
	}
	return cmp.Or(byHashName, byFileName, bySource, first), nil
}

func sumInLine(line, algorithm string) Sum {
	apart := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for word := range strings.FieldsFuncSeq(line, apart) {
		if found := digest.ByHexLength(len(word)); found != "" && isHex(word) && (found == algorithm || !isSourceHashType(algorithm)) {
			return Sum{found, word}
		}
	}
	return Sum{}
}

// namesFile reports whether a line starts with the whole name, ends with the short one after a separator,
// or has the short one in brackets, as BSD's tools write it.
func namesFile(line, whole, short, separators string) bool {
	if short == "" {
		return false
	}
	if before, ok := strings.CutSuffix(line, short); ok {
		return before != "" && strings.Contains(separators, before[len(before)-1:])
	}
	return strings.HasPrefix(line, whole+" ") || strings.HasPrefix(line, whole+"\t") || strings.Contains(line, "("+short+")")
}
