package beacon

import (
	"context"
	"errors"

	"pinch/internal/module"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// logLines reports the new lines of a file that match a pattern.
type logLines struct {
	tail     tail
	patterns []logPattern
}

type logPattern struct {
	tag string
	re  *pyre.Regexp // nil if it does not compile, which Salt reports as an event
}

func newLog(s settings) (watcher, error) {
	if !s.Has("file") {
		return nil, errors.New("Configuration for log beacon must contain file option.")
	}
	w := &logLines{tail: tail{path: s.GetStr("file")}}
	for tag, given := range s.GetDict("tags").Fields() {
		if own, _ := given.(*value.Dict); own.GetBool("regex") {
			re, _ := pyre.Compile(own.GetStr("regex"), 0)
			w.patterns = append(w.patterns, logPattern{tag, re})
		}
	}
	return w, nil
}

func (w *logLines) start(*module.Env)                  { w.tail.skipToEnd() }
func (w *logLines) close(context.Context, *module.Env) { w.tail.close() }

func (w *logLines) poll(ctx context.Context, _ *module.Env, emit emitFunc) error {
	failure := func(p logPattern, why string) {
		emit(value.DictOf("tag", p.tag, "match", "no", "raw", "", "error", why))
	}
	for _, p := range w.patterns {
		if p.re == nil {
			failure(p, "bad regex")
		}
	}
	return w.tail.read(ctx, func(line string) {
		for _, p := range w.patterns {
			if p.re == nil {
				continue
			}
			if match, err := p.re.Match(line); err != nil {
				failure(p, "bad match")
			} else if match != nil {
				emit(value.DictOf("tag", p.tag, "match", "yes", "raw", line, "error", ""))
			}
		}
	})
}
