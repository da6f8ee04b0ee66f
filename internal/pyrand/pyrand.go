// Package pyrand draws the numbers that Python's random module draws for a seed. Trees use seeds to spread cron
// jobs over a fleet, so a host must keep its slot when it changes minions.
package pyrand

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"pinch/internal/value"
)

// Rand is a source of random numbers. The zero Rand draws from the system's secure source.
type Rand struct{ seeded *twister }

// New returns random.Random(seed) for an int, str or bytes, and the zero Rand for None.
func New(seed value.Value) (Rand, error) {
	if value.IsNone(seed) {
		return Rand{}, nil
	}
	if f, ok := seed.(value.Float); ok && float64(f) == math.Trunc(float64(f)) && math.Abs(float64(f)) < 1<<53 {
		seed = value.Int(f)
	}
	n, ok := value.AsBig(seed)
	if text, isText := value.AsText(seed); isText {
		sum := sha512.Sum512([]byte(text))
		n, ok = new(big.Int).SetBytes(append([]byte(text), sum[:]...)), true
	}
	if !ok {
		return Rand{}, errors.New("the seed must be None, an integer or a string")
	}
	digits := n.FillBytes(make([]byte, 4*max((n.BitLen()+31)/32, 1)))
	var key []uint32
	for word := range slices.Chunk(digits, 4) {
		key = append(key, binary.BigEndian.Uint32(word))
	}
	slices.Reverse(key)
	return Rand{newTwister(key)}, nil
}

func (r Rand) word() uint32 {
	if r.seeded != nil {
		return r.seeded.next()
	}
	var word [4]byte
	_, _ = rand.Read(word[:]) // never fails
	return binary.BigEndian.Uint32(word[:])
}

// BelowBig returns a number from 0 up to, but not including, a positive limit.
func (r Rand) BelowBig(limit *big.Int) *big.Int {
	for {
		n := new(big.Int)
		for done := 0; done < limit.BitLen(); done += 32 {
			word := big.NewInt(int64(r.word() >> max(32-(limit.BitLen()-done), 0)))
			n.Or(n, word.Lsh(word, uint(done)))
		}
		if n.Cmp(limit) < 0 {
			return n
		}
	}
}

// Below is BelowBig for an int.
func (r Rand) Below(limit int) int { return int(r.BelowBig(big.NewInt(int64(limit))).Int64()) }

// sample returns size different items in random order.
func (r Rand) sample(items []value.Value, size int) ([]value.Value, error) {
	if size < 0 || size > len(items) {
		return nil, errors.New("Sample larger than population or is negative")
	}
	// Python picks its method by this threshold, and the method decides which numbers are drawn.
	threshold := 21
	if size > 5 {
		threshold += int(math.Pow(4, math.Ceil(math.Log(float64(size*3))/math.Log(4))))
	}
	sample := make([]value.Value, 0, size)
	if len(items) <= threshold {
		for pool := slices.Clone(items); len(sample) < size; pool = pool[:len(pool)-1] {
			at := r.Below(len(pool))
			sample = append(sample, pool[at])
			pool[at] = pool[len(pool)-1]
		}
		return sample, nil
	}
	for taken := map[int]bool{}; len(sample) < size; {
		if at := r.Below(len(items)); !taken[at] {
			taken[at] = true
			sample = append(sample, items[at])
		}
	}
	return sample, nil
}

// Sample is Salt's sample and shuffle, which seed with the digest of a text rather than the text.
func Sample(items []value.Value, size int, seed value.Value) (value.Value, error) {
	if text, ok := value.AsText(seed); ok {
		seed = value.Str(fmt.Sprintf("%x", sha512.Sum512([]byte(text))))
	}
	r, err := New(seed)
	if err != nil {
		return nil, err
	}
	sample, err := r.sample(items, size)
	return value.NewList(sample...), err
}
