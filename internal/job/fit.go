package job

import (
	"fmt"
	"sort"
	"unicode/utf8"

	"pinch/internal/msgpack"
	"pinch/internal/value"
)

const (
	// envelopeRoom is for the fields that the transport and the master add to a return.
	envelopeRoom = 4096
	// shortestCut is the least that a text is cut to. A return that is too big even so is big for its structure.
	shortestCut = 1024
)

// Fit cuts the longest texts in a return load, in the middle and with a mark, until it packs into limit bytes.
// The master would otherwise drop whole results from its event. A limit of 0 means none.
func Fit(load *value.Dict, limit int) *value.Dict {
	fits := func(v value.Value) bool {
		packed, err := msgpack.Marshal(v)
		return err != nil || len(packed)+envelopeRoom <= limit // sending reports what cannot be packed
	}
	if limit <= shortestCut || fits(load) || !fits(cutTexts(load, shortestCut)) {
		return load
	}
	const step = 256
	steps := sort.Search((limit-shortestCut)/step, func(n int) bool { return !fits(cutTexts(load, shortestCut+(n+1)*step)) })
	return cutTexts(load, shortestCut+steps*step).(*value.Dict)
}

func cutTexts(v value.Value, length int) value.Value {
	if items, ok := value.Items(v); ok {
		cut := value.NewList()
		for _, item := range items {
			cut.Append(cutTexts(item, length))
		}
		return cut
	}
	if d, ok := v.(*value.Dict); ok {
		cut := value.NewDict()
		for key, item := range d.All() {
			cut.Store(key, cutTexts(item, length))
		}
		return cut
	}
	text, _ := value.AsText(v)
	if len(text) <= length {
		return v
	}
	head, tail := runeStart(text, length/2), runeStart(text, len(text)-length/2)
	mark := fmt.Sprintf("\n[... %d bytes cut to fit max_event_size ...]\n", tail-head)
	return value.Str(text[:head] + mark + text[tail:])
}

func runeStart(text string, offset int) int {
	for back := range utf8.UTFMax {
		if utf8.RuneStart(text[offset-back]) {
			return offset - back
		}
	}
	return offset
}
