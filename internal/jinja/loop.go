package jinja

import (
	"context"
	"errors"
	"fmt"

	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

// loop is a running for statement, and the value of its "loop" variable.
type loop struct {
	code  *syntax.For
	home  *frame
	depth int

	source            value.Value
	next              py.Iterator
	ahead             []value.Value // items that were read early, to tell the length or what comes next
	index             int
	length            int // -1 until it is asked for
	previous, current value.Value
	lastChange        value.Value
}

func (f *frame) execFor(s *syntax.For, out *output) error {
	source, err := f.eval(s.Iter)
	if err != nil {
		return err
	}
	return f.runLoop(s, source, 0, out)
}

func (f *frame) runLoop(s *syntax.For, source value.Value, depth int, out *output) error {
	next, err := py.Iter(source)
	if err != nil {
		return err
	}
	l := &loop{code: s, home: f, depth: depth, source: source, next: next, index: -1, length: -1}
	completed := false // as in Jinja2, a pass that ends in "break" or "continue" does not keep "else" from running
	for {
		if more, err := l.advance(); err != nil {
			return err
		} else if !more {
			break
		}
		if err := l.runBody(out); err == nil {
			completed = true
		} else if errors.Is(err, errBreak) {
			break
		} else if !errors.Is(err, errContinue) {
			return err
		}
	}
	if completed || len(s.Else.Stmts) == 0 {
		return nil
	}
	return f.inner(&s.Else.Scope).exec(s.Else.Stmts, out)
}

func (l *loop) runBody(out *output) error {
	f := l.home.inner(&l.code.Body.Scope)
	if l.code.Loop != nil {
		f.slots[l.code.Loop.Slot] = l
	}
	if err := f.assign(l.code.Target, l.current); err != nil {
		return err
	}
	return f.exec(l.code.Body.Stmts, out)
}

// read returns the next item of the source that passes the loop's test, or nil.
func (l *loop) read() (value.Value, error) {
	for {
		if err := l.home.cancelled(); err != nil {
			return nil, err
		}
		item, err := l.next()
		if item == nil || err != nil || l.code.Test == nil {
			return item, err
		}
		f := l.home.inner(&l.code.TestScope)
		if err := f.assign(l.code.TestTarget, item); err != nil {
			return nil, err
		}
		if passes, err := f.truth(l.code.Test); passes || err != nil {
			return item, err
		}
	}
}

func (l *loop) advance() (more bool, err error) {
	var item value.Value
	if len(l.ahead) > 0 {
		item, l.ahead = l.ahead[0], l.ahead[1:]
	} else if item, err = l.read(); item == nil || err != nil {
		return false, err
	}
	l.previous, l.current = l.current, item
	l.index++
	return true, nil
}

// readAhead reads until count items are waiting, or the source ends.
func (l *loop) readAhead(count int) error {
	for len(l.ahead) < count {
		item, err := l.read()
		if item == nil || err != nil {
			return err
		}
		l.ahead = append(l.ahead, item)
	}
	return nil
}

func (l *loop) measure() error {
	if l.length >= 0 {
		return nil
	}
	if length, err := py.Len(l.source); err == nil && l.code.Test == nil {
		l.length = length
		return nil
	}
	err := l.readAhead(py.MaxItems)
	l.length = l.index + 1 + len(l.ahead)
	return err
}

func (l *loop) attr(name string) (value.Value, error) {
	switch name {
	case "index":
		return value.Int(l.index + 1), nil
	case "index0":
		return value.Int(l.index), nil
	case "first":
		return value.Bool(l.index == 0), nil
	case "depth":
		return value.Int(l.depth + 1), nil
	case "depth0":
		return value.Int(l.depth), nil
	case "length", "revindex", "revindex0":
		return l.lengthAttr(name)
	case "last":
		err := l.readAhead(1)
		return value.Bool(len(l.ahead) == 0), err
	case "nextitem":
		if err := l.readAhead(1); err != nil || len(l.ahead) == 0 {
			return l.home.undefined("there is no next item"), err
		}
		return l.ahead[0], nil
	case "previtem":
		if l.previous == nil {
			return l.home.undefined("there is no previous item"), nil
		}
		return l.previous, nil
	case "cycle":
		return py.Func(l.cycle), nil
	case "changed":
		return py.Func(l.changed), nil
	}
	return nil, nil
}

func (l *loop) lengthAttr(name string) (value.Value, error) {
	err := l.measure()
	switch name {
	case "revindex":
		return value.Int(l.length - l.index), err
	case "revindex0":
		return value.Int(l.length - l.index - 1), err
	}
	return value.Int(l.length), err
}

func (l *loop) cycle(_ context.Context, args py.Args) (value.Value, error) {
	if len(args.Pos) == 0 {
		return nil, py.TypeError("no items for cycling given")
	}
	return args.Pos[l.index%len(args.Pos)], nil
}

func (l *loop) changed(_ context.Context, args py.Args) (value.Value, error) {
	same, err := py.Equal(l.lastChange, value.Tuple(args.Pos))
	l.lastChange = value.Tuple(args.Pos)
	return value.Bool(!same), err
}

// Call runs a recursive loop on further items.
func (l *loop) Call(_ context.Context, args py.Args) (value.Value, error) {
	var source value.Value
	if err := args.Unpack("loop", "iterable", &source); err != nil {
		return nil, err
	} else if !l.code.Recursive {
		return nil, py.TypeError("The loop must have the 'recursive' marker to be called recursively.")
	}
	var out output
	err := l.home.descend(func() error { return l.home.runLoop(l.code, source, l.depth+1, &out) })
	return markupIf(l.home.autoescape, out.String()), err
}

func (*loop) TypeName() string { return "LoopContext" }

func (l *loop) Len() int {
	_ = l.measure() // an item that fails ends the count
	return l.length
}

func (l *loop) Repr() string { return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, l.Len()) }
