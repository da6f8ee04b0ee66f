package host

import (
	"fmt"
	"math"
	"unicode/utf8"
)

// defaultOutputLimit is how much output Run keeps unless the command says otherwise.
const defaultOutputLimit = 64 << 20

// capture keeps the start and the end of a stream, since that is where a command says what it does and why it failed.
type capture struct {
	limit      int
	head, tail []byte
	total      int64
}

func newCapture(limit int) *capture {
	switch {
	case limit == 0:
		limit = defaultOutputLimit
	case limit < 0:
		limit = math.MaxInt
	}
	return &capture{limit: limit}
}

func (c *capture) Write(p []byte) (int, error) {
	tailLimit := c.limit / 2
	c.total += int64(len(p))
	fits := min(len(p), c.limit-tailLimit-len(c.head))
	c.head = append(c.head, p[:fits]...)
	c.tail = append(c.tail, p[fits:]...)
	// Sliding only when the tail has doubled keeps the copying linear.
	if excess := len(c.tail) - tailLimit; excess > tailLimit {
		c.tail = c.tail[:copy(c.tail, c.tail[excess:])]
	}
	return len(p), nil
}

// text returns the stream within its share of the limit: half, and whatever the other stream leaves of its half.
func (c *capture) text(other *capture) (text string, cut bool) {
	share := c.limit - int(min(other.total, int64(c.limit/2)))
	kept := append(c.head, c.tail...)
	if c.total <= int64(share) {
		return string(kept), false
	}
	head, tail := withoutSplitRunes(kept[:share-share/2], kept[len(kept)-share/2:])
	return fmt.Sprintf("%s\n[... %d bytes of output cut ...]\n%s", head, c.total-int64(len(head)+len(tail)), tail), true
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
