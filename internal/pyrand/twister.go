package pyrand

const stateSize = 624

// twister is the Mersenne Twister, MT19937.
type twister struct {
	state [stateSize]uint32
	at    int
}

func newTwister(key []uint32) *twister {
	t := &twister{}
	s := &t.state
	spread := func(i int) uint32 { return s[i-1] ^ s[i-1]>>30 }
	s[0] = 19650218
	for i := 1; i < stateSize; i++ {
		s[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	advance := func() {
		if i++; i == stateSize {
			s[0], i = s[stateSize-1], 1
		}
	}
	for round := range max(stateSize, len(key)) {
		j := round % len(key)
		s[i] = s[i] ^ spread(i)*1664525 + key[j] + uint32(j)
		advance()
	}
	for range stateSize - 1 {
		s[i] = s[i] ^ spread(i)*1566083941 - uint32(i)
		advance()
	}
	s[0] = 1 << 31
	return t
}

func (t *twister) next() uint32 {
	s, i := &t.state, t.at
	t.at = (i + 1) % stateSize
	y := s[i]&(1<<31) | s[t.at]&(1<<31-1)
	s[i] = s[(i+397)%stateSize] ^ y>>1 ^ (y&1)*0x9908b0df

	y = s[i]
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}
