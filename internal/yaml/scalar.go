package yaml

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"pinch/internal/value"
)

// maxDigits is Python's limit on the length of an integer's text.
const maxDigits = 4300

type numberForms struct{ integer, float, timestamp *regexp.Regexp }

// forms are the patterns of YAML 1.1's types.
var forms = sync.OnceValue(func() numberForms {
	const base60 = `(:[0-5]?\d)+`
	const exponent = `([eE][-+]\d+)?`
	const clock = `([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?`
	return numberForms{
		integer:   regexp.MustCompile(`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(` + base60 + `)?)$`),
		float:     regexp.MustCompile(`^([-+]?\d[\d_]*(\.[\d_]*` + exponent + `|` + base60 + `\.[\d_]*)|\.\d[\d_]*` + exponent + `)$`),
		timestamp: regexp.MustCompile(`^\d{4}-(\d\d-\d\d|\d\d?-\d\d?` + clock + `)$`),
	}
})

// resolve returns the tag that a plain scalar has by its look.
func resolve(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE",
		"on", "On", "ON", "off", "Off", "OFF":
		return "!!bool"
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
		return "!!float"
	case "<<":
		return "!!merge"
	case "=":
		return "!!value"
	}
	switch {
	case !strings.Contains("0123456789+-.", text[:1]):
		return "!!str"
	case strings.Trim(text, "0123456789") == "" && text[0] != '0', forms().integer.MatchString(text):
		return "!!int"
	case forms().float.MatchString(text):
		return "!!float"
	case forms().timestamp.MatchString(text):
		return "!!timestamp"
	}
	return "!!str"
}

func constructScalar(tag, text string) (value.Value, error) {
	switch tag {
	case "!!str", "!!timestamp", "!!python/unicode":
		return value.Str(text), nil
	case "!!null":
		return value.None, nil
	case "!!bool":
		return constructBool(text)
	case "!!int":
		return constructInt(text)
	case "!!float":
		return constructFloat(text)
	case "!!binary":
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(text), ""), "="))
		if err != nil {
			return nil, fmt.Errorf("failed to decode base64 data: %w", err)
		}
		return value.Bytes(data), nil
	case "!!merge", "!!value":
		return nil, fmt.Errorf("%w; put the %s in quotes", unknownTag(tag), text)
	}
	return nil, unknownTag(tag)
}

func constructBool(text string) (value.Value, error) {
	switch strings.ToLower(text) {
	case "yes", "true", "on":
		return value.True, nil
	case "no", "false", "off":
		return value.False, nil
	}
	return nil, fmt.Errorf("'%s' is not a boolean", text)
}

func cutSign(text string) (digits string, negative bool) {
	text = strings.ReplaceAll(text, "_", "")
	if digits, negative = strings.CutPrefix(text, "-"); negative {
		return digits, true
	}
	return strings.TrimPrefix(text, "+"), false
}

// withoutLeadingZeros makes the file mode 0644 the number 644, as Salt does. After a sign, zeros still mean octal.
func withoutLeadingZeros(text string) string {
	if !strings.HasPrefix(text, "0") || strings.HasPrefix(text, "0b") || strings.HasPrefix(text, "0x") {
		return text
	}
	return cmp.Or(strings.TrimLeft(text, "0"), "0")
}

func constructInt(text string) (value.Value, error) {
	if len(text) > maxDigits {
		return nil, fmt.Errorf("an integer is longer than the limit of %d digits", maxDigits)
	}
	digits, negative := cutSign(text)
	total := new(big.Int)
	for part := range strings.SplitSeq(digits, ":") {
		base := 0 // by its prefix
		if part != digits {
			base = 10
		}
		n, ok := new(big.Int).SetString(part, base)
		if !ok {
			return nil, fmt.Errorf("'%s' is not an integer", text)
		}
		total.Mul(total, big.NewInt(60)).Add(total, n)
	}
	if negative {
		total.Neg(total)
	}
	return value.FromBig(total), nil
}

func constructFloat(text string) (value.Value, error) {
	digits, negative := cutSign(strings.ToLower(text))
	total := 0.0
	switch digits {
	case ".nan":
		return value.Float(math.NaN()), nil
	case ".inf":
		total = math.Inf(1)
	default:
		parts := strings.Split(digits, ":")
		for i, weight := len(parts)-1, 1.0; i >= 0; i, weight = i-1, weight*60 {
			n, err := strconv.ParseFloat(parts[i], 64)
			if err != nil && !errors.Is(err, strconv.ErrRange) {
				return nil, fmt.Errorf("'%s' is not a number", text)
			}
			total += float64(n * weight)
		}
	}
	if negative {
		total = -total
	}
	return value.Float(total), nil
}
