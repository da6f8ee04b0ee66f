package host

import (
	"fmt"
	"math"
	"unicode/utf8"
)

// DefaultOutputLimit is how much of a stream Run keeps unless the command says otherwise.
const DefaultOutputLimit = 64 << 20

// capture keeps the start and the end of a stream, since that is where a command says what it does and why it failed.
type capture struct {
	headLimit, tailLimit int
	head, tail           []byte
	total                int64
}

func newCapture(limit int) *capture {
	switch {
	case limit == 0:
		limit = DefaultOutputLimit
	case limit < 0:
		limit = math.MaxInt
	}
	return &capture{headLimit: limit - limit/2, tailLimit: limit / 2}
}

func (c *capture) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	fits := min(len(p), c.headLimit-len(c.head))
	c.head = append(c.head, p[:fits]...)
	c.tail = append(c.tail, p[fits:]...)
	// Sliding only when the tail has doubled keeps the copying linear.
	if excess := len(c.tail) - c.tailLimit; excess > c.tailLimit {
		c.tail = c.tail[:copy(c.tail, c.tail[excess:])]
	}
	return len(p), nil
}

func (c *capture) cut() bool { return c.total > int64(c.headLimit)+int64(c.tailLimit) }

func (c *capture) String() string {
	if !c.cut() {
		return string(c.head) + string(c.tail)
	}
	head, tail := withoutSplitRunes(c.head, c.tail[len(c.tail)-c.tailLimit:])
	return fmt.Sprintf("%s\n[... %d bytes of output cut ...]\n%s", head, c.total-int64(len(head)+len(tail)), tail)
}

func withoutSplitRunes(head, tail []byte) (wholeHead, wholeTail []byte) {
	for back := 1; back < utf8.UTFMax && back <= len(head); back++ {
		if last := head[len(head)-back:]; !utf8.FullRune(last) {
			head = head[:len(head)-back]
			break
		}
	}
	for skipped := 1; skipped < utf8.UTFMax && len(tail) > 0 && !utf8.RuneStart(tail[0]); skipped++ {
		tail = tail[1:]
	}
	return head, tail
}
