//go:build !cgo || windows

package transport

import (
	"encoding/binary"
	"slices"
	"testing"
)

// withinLimits reads whole frames, as the library would.
func withinLimits(stream []byte, maxSize uint64) bool {
	var size, frames uint64
	for len(stream) >= 2 {
		flags, length, header := stream[0], uint64(stream[1]), 2
		if flags&flagLong != 0 {
			if header = 9; len(stream) < header {
				break
			}
			length = binary.BigEndian.Uint64(stream[1:])
		}
		if size, frames = size+length, frames+1; length > maxSize || size > maxSize || frames > maxFrames {
			return false
		}
		if flags&flagMore == 0 {
			size, frames = 0, 0
		}
		stream = stream[min(header+int(length), len(stream)):]
	}
	return true
}

// FuzzFrameGuard holds that exactly the streams with too large a message are refused, however they are cut into reads.
func FuzzFrameGuard(f *testing.F) {
	for _, seed := range []string{"\x00\x02ab\x01\x00\x00\x01c", "\x01\x01a\x02\xff\xff\xff\xff\xff\xff\xff\xff", "\x01\x01a\x00\x28"} {
		f.Add([]byte(seed), uint8(2))
	}
	f.Add(slices.Repeat([]byte{flagMore, 0}, maxFrames+1), uint8(0))
	f.Fuzz(func(t *testing.T, stream []byte, readSize uint8) {
		const maxSize = 40
		guard, passed := newGuardedConn(nil, maxSize), true
		for read := range slices.Chunk(append(make([]byte, greetingSize), stream...), int(readSize)+1) {
			passed = passed && guard.follow(read) == nil
		}
		if passed != withinLimits(stream, maxSize) {
			t.Errorf("the guard let it pass: %v", passed)
		}
	})
}
