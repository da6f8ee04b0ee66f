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
		if err := spellTuple(&text, key); err != nil {
			return nil, err
		}
		return tupleHash(text.String()), nil
	case interface{ HashKey() Value }:
		return hashOf(key.HashKey())
	}
	return nil, fmt.Errorf("unhashable type: '%s'", v.TypeName())
}

// spellTuple writes inner tuples in place. Quoting their hashes would double the backslashes at each level.
func spellTuple(text *strings.Builder, tuple Tuple) error {
	text.WriteByte('(')
	for _, item := range tuple {
		if keyed, ok := item.(interface{ HashKey() Value }); ok {
			item = keyed.HashKey()
		}
		if inner, ok := item.(Tuple); ok {
			if err := spellTuple(text, inner); err != nil {
				return err
			}
			continue
		}
		hash, err := hashOf(item)
		if err != nil {
			return err
		}
		fmt.Fprintf(text, "%T:%#v,", hash, hash)
	}
	text.WriteByte(')')
	return nil
}
