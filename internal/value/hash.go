package value

import (
	"fmt"
	"math"
	"math/big"
	"strings"
)

type (
	bigHash   string
	tupleHash string
	timeHash  string
)

// hashOf returns a Go map key that is the same for values that Python holds equal, such as 1, 1.0 and True.
func hashOf(v Value) (any, error) {
	switch key := OrNone(v).(type) {
	case NoneType:
		return key, nil
	case Str, Int, Bytes:
		return v, nil
	case Bool:
		n, _ := AsInt(key)
		return Int(n), nil
	case BigInt:
		return bigHash(key.String()), nil
	case Float:
		if f := float64(key); f == math.Trunc(f) && !math.IsInf(f, 0) {
			n, _ := big.NewFloat(f).Int(nil)
			return hashOf(FromBig(n))
		}
		return key, nil
	case DateTime:
		return timeHash(String(key)), nil
	case Tuple:
		var text strings.Builder
		for _, item := range key {
			hash, err := hashOf(item)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&text, "%T:%#v,", hash, hash)
		}
		return tupleHash(text.String()), nil
	case interface{ HashKey() Value }:
		return hashOf(key.HashKey())
	}
	return nil, fmt.Errorf("unhashable type: '%s'", v.TypeName())
}
