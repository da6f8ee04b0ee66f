package filter

import (
	"crypto/rand"
	"encoding/base64"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"pinch/internal/glob"
	"pinch/internal/host"
	"pinch/internal/py"
	"pinch/internal/pyre"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

func textFilters() map[string]function {
	return map[string]function{
		"check_whitelist_blacklist": checkLists,
		"contains_whitespace":       onText(containsWhitespace),
		"date_format":               formatDate,
		"human_to_bytes":            humanToBytes,
		"is_hex":                    unary(isHex),
		"quote":                     unary(quote),
		"random_str":                randomText,
		"regex_escape":              onText(func(s string) (value.Value, error) { return value.Str(pyre.Escape(s)), nil }),
		"regex_match":               regexGroups((*pyre.Regexp).Match),
		"regex_replace":             regexReplace,
		"regex_search":              regexGroups((*pyre.Regexp).Search),
		"str_to_num":                unary(toNumber),
		"strftime":                  formatDate,
		"to_bytes":                  toBytes,
		"to_camelcase":              toCamelCase,
		"to_num":                    unary(toNumber),
		"to_snake_case":             onText(toSnakeCase),
		"yaml_dquote":               quoted(yaml.DoubleQuote),
		"yaml_encode":               unary(yamlEncode),
		"yaml_squote":               quoted(yaml.SingleQuote),
	}
}

func quoted(quote func(string) string) function {
	return unary(func(v value.Value) (value.Value, error) {
		text, err := py.Str(v)
		return value.Str(quote(text)), err
	})
}

func yamlEncode(v value.Value) (value.Value, error) {
	text, err := yaml.Scalar(v)
	return value.Str(text), err
}

func quote(v value.Value) (value.Value, error) {
	if !value.Truth(v) {
		return value.Str("''"), nil
	}
	text, err := textOf(v)
	return value.Str(host.Quote(text)), err
}

// compileRegex reads the arguments that the regex filters share: the text, the pattern, more, and then the flags.
func compileRegex(c call, more ...any) (re *pyre.Regexp, text string, err error) {
	var pattern string
	var ignoreCase, multiline bool
	params := append([]any{"txt", &text, "rgx", &pattern}, more...)
	if err := c.unpack(append(params, "ignorecase?", &ignoreCase, "multiline?", &multiline)...); err != nil {
		return nil, "", err
	}
	var flags pyre.Flags
	if ignoreCase {
		flags |= pyre.IgnoreCase
	}
	if multiline {
		flags |= pyre.Multiline
	}
	re, err = pyre.Compile(pattern, flags)
	return re, text, err
}

func regexGroups(find func(*pyre.Regexp, string) (*pyre.Match, error)) function {
	return func(c call) (value.Value, error) {
		re, text, err := compileRegex(c)
		if err != nil {
			return nil, err
		}
		found, err := find(re, text)
		switch {
		case found == nil:
			return value.None, err
		case re.NumGroups() == 0:
			return value.Tuple{value.Str(found.Group(0))}, nil
		}
		return found.Groups(), nil
	}
}

func regexReplace(c call) (value.Value, error) {
	var replacement string
	re, text, err := compileRegex(c, "val", &replacement)
	if err != nil {
		return nil, err
	}
	text, err = re.Sub(replacement, text, 0)
	return value.Str(text), err
}

func matches(c call) (value.Value, error) {
	found, err := regexGroups((*pyre.Regexp).Match)(c)
	return value.Bool(!value.IsNone(found)), err
}

func checkLists(c call) (value.Value, error) {
	var text string
	var allowed, barred value.Value
	if err := c.unpack("value", &text, "whitelist?", &allowed, "blacklist?", &barred); err != nil {
		return nil, err
	}
	return value.Bool((!value.Truth(allowed) || isListed(text, allowed)) && (!value.Truth(barred) || !isListed(text, barred))), nil
}

// isListed tries each pattern as a glob and as a regex.
func isListed(text string, patterns value.Value) bool {
	for _, pattern := range value.Strings(patterns) {
		if glob.Match(pattern, text) {
			return true
		}
		if re, err := pyre.Compile(`\A`+pattern+`\Z`, 0); err == nil {
			if found, _ := re.Match(text); found != nil {
				return true
			}
		}
	}
	return false
}

func containsWhitespace(text string) (value.Value, error) {
	return value.Bool(strings.ContainsFunc(text, unicode.IsSpace)), nil
}

func isHex(v value.Value) (value.Value, error) {
	text, _ := value.AsText(v)
	text = strings.TrimPrefix(strings.TrimLeft(strings.ToLower(strings.TrimSpace(text)), "+-"), "0x")
	_, ok := new(big.Int).SetString("0x"+text, 0)
	return value.Bool(ok), nil
}

func toNumber(v value.Value) (value.Value, error) {
	text, isText := value.AsText(v)
	if !isText {
		return py.Int(v)
	}
	if n, err := py.Int(value.Str(text)); err == nil {
		return n, nil
	}
	if n, err := py.Float(value.Str(text)); err == nil {
		return value.Float(n), nil
	}
	return v, nil
}

func humanToBytes(c call) (value.Value, error) {
	var size value.Value
	unit, metric := "B", false
	if err := c.unpack("size", &size, "default_unit?", &unit, "handle_metric?", &metric); err != nil {
		return nil, err
	}
	text := strings.TrimSpace(value.String(size))
	suffix := strings.TrimLeft(text, "0123456789.")
	amount, err := strconv.ParseFloat(text[:len(text)-len(suffix)], 64)
	if suffix != "" {
		unit = strings.TrimSpace(suffix)
	}
	unit = strings.ToLower(unit)
	if err != nil || unit == "" {
		return value.Int(0), nil
	}
	power, rest := strings.IndexByte("bkmgtpezy", unit[0]), unit[1:]
	if power < 0 || rest != "" && (power == 0 || rest != "b" && rest != "ib") {
		return value.Int(0), nil
	}
	base := int64(1024)
	if metric && rest == "b" {
		base = 1000
	}
	scale := new(big.Int).Exp(big.NewInt(base), big.NewInt(int64(power)), nil)
	if whole, ok := new(big.Int).SetString(text[:len(text)-len(suffix)], 10); ok {
		return value.FromBig(whole.Mul(whole, scale)), nil
	}
	factor, _ := scale.Float64()
	return py.Int(value.Float(amount * factor))
}

func randomText(c call) (value.Value, error) {
	size := 32
	if err := c.unpack("size?", &size); err != nil {
		return nil, err
	}
	if size < 0 || size > py.MaxText {
		return nil, py.ValueError("the size must be from 0 to %d", py.MaxText)
	}
	data := make([]byte, size)
	_, err := rand.Read(data)
	return value.Str(base64.StdEncoding.EncodeToString(data)[:size]), err
}

func toBytes(c call) (value.Value, error) {
	var v, encoding, onError value.Value = nil, nil, value.Str("strict")
	if err := c.unpack("s", &v, "encoding?", &encoding, "errors?", &onError); err != nil {
		return nil, err
	}
	if text, isStr := v.(value.Str); isStr && value.Truth(encoding) {
		return callMethod(c, text, "encode", py.Positional(encoding, onError))
	}
	text, err := textOf(v)
	return value.Bytes(text), err
}

func toSnakeCase(text string) (value.Value, error) {
	letters := []rune(text)
	var out strings.Builder
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return value.Str(out.String()), nil
}

func toCamelCase(c call) (value.Value, error) {
	var text string
	var upper bool
	if err := c.unpack("snake_input", &text, "uppercamel?", &upper); err != nil {
		return nil, err
	}
	words := strings.Split(text, "_")
	for i, word := range words {
		if letters := []rune(strings.ToLower(word)); len(letters) > 0 && (i > 0 || upper) {
			letters[0] = unicode.ToTitle(letters[0])
			words[i] = string(letters)
		}
	}
	return value.Str(strings.Join(words, "")), nil
}
