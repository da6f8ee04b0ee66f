// Package randommod is Salt's random module. With a seed it gives the numbers that Salt gives.
package randommod

import (
	"context"
	"encoding/base64"
	"math/big"
	"strings"

	"pinch/internal/digest"
	"pinch/internal/module"
	"pinch/internal/pwhash"
	"pinch/internal/py"
	"pinch/internal/pyrand"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("get_str", getStr),
		module.Def("hash", hash),
		module.Def("rand_int", randInt),
		module.Def("sample", sample),
		module.Def("seed", seed),
		module.Def("shadow_hash", shadowHash),
		module.Def("shuffle", shuffle),
		module.Def("str_encode", strEncode),
	}
}

const (
	lowercase   = "abcdefghijklmnopqrstuvwxyz"
	uppercase   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits      = "0123456789"
	punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	whitespace  = " \t\n\r\v\f"
	visible     = lowercase + uppercase + digits + punctuation
	maxLength   = 1 << 20
)

type getStrArgs struct {
	Length      int    `salt:"length,default=20"`
	Chars       string `salt:"chars,default=None"`
	Lowercase   bool   `salt:"lowercase,default=True"`
	Uppercase   bool   `salt:"uppercase,default=True"`
	Digits      bool   `salt:"digits,default=True"`
	Punctuation bool   `salt:"punctuation,default=True"`
	Whitespace  bool   `salt:"whitespace,default=False"`
	Printable   bool   `salt:"printable,default=False"`
}

// getStr returns a random string fit for a password, made of chars or else of the classes that are switched on.
func getStr(_ context.Context, _ *module.Env, a getStrArgs) (value.Value, error) {
	if a.Printable {
		a.Chars = visible + whitespace
	} else if a.Chars == "" {
		classes := map[string]bool{lowercase: a.Lowercase, uppercase: a.Uppercase, digits: a.Digits, punctuation: a.Punctuation, whitespace: a.Whitespace}
		for class, wanted := range classes {
			if wanted {
				a.Chars += class
			}
		}
	}
	if a.Chars == "" {
		return nil, module.Invalidf("There are no characters to choose from")
	}
	if a.Length > maxLength {
		return nil, module.Invalidf("The length exceeds the limit of %d", maxLength)
	}
	return value.Str(randomText([]rune(a.Chars), a.Length)), nil
}

func randomText(alphabet []rune, length int) string {
	var text strings.Builder
	for range length {
		text.WriteRune(alphabet[pyrand.Rand{}.Below(len(alphabet))])
	}
	return text.String()
}

type hashArgs struct {
	Value     string `salt:"value"`
	Algorithm string `salt:"algorithm,default=sha512"`
}

// hash returns the digest of a text, in hex.
func hash(_ context.Context, _ *module.Env, a hashArgs) (value.Value, error) {
	sum, err := digest.Bytes(a.Algorithm, []byte(a.Value))
	if err != nil {
		return nil, module.Invalidf("You must specify a valid algorithm.")
	}
	return value.Str(sum), nil
}

type strEncodeArgs struct {
	Value   string `salt:"value"`
	Encoder string `salt:"encoder,default=base64"`
}

// strEncode returns a text in base64, the one encoder that works in Salt.
func strEncode(_ context.Context, _ *module.Env, a strEncodeArgs) (value.Value, error) {
	if a.Encoder != "base64" {
		return nil, module.Invalidf("Value must be an encode-able string")
	}
	return value.Str(base64.StdEncoding.EncodeToString([]byte(a.Value))), nil
}

type shadowHashArgs struct {
	Salt      string  `salt:"crypt_salt,default=None"`
	Password  *string `salt:"password,default=None"`
	Algorithm string  `salt:"algorithm,default=sha512"`
}

// shadowHash returns a password hash for /etc/shadow. A missing salt or password is made up at random.
func shadowHash(_ context.Context, _ *module.Env, a shadowHashArgs) (value.Value, error) {
	if a.Password == nil {
		a.Password = new(randomText([]rune(visible), 20))
	}
	hashed, err := pwhash.Hash(a.Algorithm, *a.Password, a.Salt)
	if err != nil {
		return nil, module.Invalidf("%w", err)
	}
	return value.Str(hashed), nil
}

type randIntArgs struct {
	Start int         `salt:"start,default=1"`
	End   int         `salt:"end,default=10"`
	Seed  value.Value `salt:"seed,default=None"`
}

// randInt returns a number from start to end, both included. The same seed gives the same number.
func randInt(_ context.Context, _ *module.Env, a randIntArgs) (value.Value, error) {
	if a.End < a.Start {
		return nil, module.Invalidf("empty range from %d to %d", a.Start, a.End)
	}
	source, err := pyrand.New(a.Seed)
	if err != nil {
		return nil, module.ArgumentErrorf("%w", err)
	}
	start := big.NewInt(int64(a.Start))
	span := new(big.Int).Sub(big.NewInt(int64(a.End)), start)
	return value.FromBig(start.Add(start, source.BelowBig(span.Add(span, big.NewInt(1))))), nil
}

type seedArgs struct {
	Range int         `salt:"range,default=10"`
	Hash  value.Value `salt:"hash,default=None"`
}

// seed returns a number below range that is always the same for this minion's id, or for hash if that is given.
func seed(ctx context.Context, env *module.Env, a seedArgs) (value.Value, error) {
	if value.IsNone(a.Hash) {
		a.Hash = env.Grains.Get("id")
	}
	return randInt(ctx, env, randIntArgs{End: a.Range - 1, Seed: a.Hash})
}

type sampleArgs struct {
	Value value.Value `salt:"value"`
	Size  int         `salt:"size"`
	Seed  value.Value `salt:"seed,default=None"`
}

// sample returns size different items of a list, in random order.
func sample(_ context.Context, _ *module.Env, a sampleArgs) (value.Value, error) {
	items, err := py.Collect(a.Value)
	if err != nil {
		return nil, module.ArgumentErrorf("%w", err)
	}
	return pyrand.Sample(items, a.Size, a.Seed)
}

type shuffleArgs struct {
	Value value.Value `salt:"value"`
	Seed  value.Value `salt:"seed,default=None"`
}

// shuffle returns the items of a list in random order.
func shuffle(_ context.Context, _ *module.Env, a shuffleArgs) (value.Value, error) {
	items, err := py.Collect(a.Value)
	if err != nil {
		return nil, module.ArgumentErrorf("%w", err)
	}
	return pyrand.Sample(items, len(items), a.Seed)
}
