package beacon

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
)

const (
	// longestLine is where a line is cut.
	longestLine = 64 << 10
	// markSize is how many bytes before the offset are remembered, to notice a file that was emptied and has grown again.
	markSize = 256
)

// tail follows a file through rotations. It keeps the file open, so as to finish reading it after a rename.
type tail struct {
	path   string
	file   *os.File
	offset int64
	mark   []byte
	// inLongLine says that the offset is in the part of a line that was cut off.
	inLongLine bool
}

// skipToEnd leaves a file that is not there yet to be read from its start.
func (t *tail) skipToEnd() {
	if t.open() != nil {
		return
	}
	t.offset, _ = t.file.Seek(0, io.SeekEnd)
	t.mark = t.beforeOffset()
	t.rest()
}

func (t *tail) open() error {
	if info, err := os.Stat(t.path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", t.path) // opening a pipe would block
	}
	file, err := os.Open(t.path)
	if err == nil {
		t.file = file
	}
	return err
}

func (t *tail) close() {
	if t.file != nil {
		t.file.Close()
		t.file = nil
	}
}

// rest lets go of the file where holding it would keep it from being rotated.
func (t *tail) rest() {
	if runtime.GOOS == "windows" {
		t.close()
	}
}

// read hands over the lines that have been completed since the last time.
func (t *tail) read(ctx context.Context, handle func(line string)) error {
	defer t.rest()
	if t.file != nil && t.isReplaced() {
		if err := t.readOpen(ctx, handle, true); err != nil {
			return err
		}
		t.close()
		t.rewind()
	}
	if t.file == nil {
		if err := t.open(); err != nil {
			return err
		}
	}
	return t.readOpen(ctx, handle, false)
}

// isReplaced waits for the new file to have content, since until then the writer may still be at the old one.
func (t *tail) isReplaced() bool {
	held, _ := t.file.Stat()
	named, err := os.Stat(t.path)
	return err == nil && named.Size() > 0 && !os.SameFile(held, named)
}

func (t *tail) rewind() { t.offset, t.mark, t.inLongLine = 0, nil, false }

func (t *tail) beforeOffset() []byte {
	mark := make([]byte, min(t.offset, markSize))
	n, _ := t.file.ReadAt(mark, t.offset-int64(len(mark)))
	return mark[:n]
}

// readOpen stops at the file's present size, so that it ends however fast the file grows.
func (t *tail) readOpen(ctx context.Context, handle func(line string), isFinal bool) error {
	info, err := t.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < t.offset || !bytes.Equal(t.mark, t.beforeOffset()) {
		t.rewind()
	}
	if info.Size() == t.offset {
		return nil
	}
	defer func() { t.mark = t.beforeOffset() }()
	reader := bufio.NewReaderSize(io.NewSectionReader(t.file, t.offset, info.Size()-t.offset), longestLine)
	for ctx.Err() == nil {
		line, err := reader.ReadSlice('\n')
		isCut, atEnd := errors.Is(err, bufio.ErrBufferFull), errors.Is(err, io.EOF)
		if atEnd && (!isFinal || len(line) == 0) {
			return nil
		} else if err != nil && !isCut && !atEnd {
			return err
		}
		if !t.inLongLine {
			handle(strings.ToValidUTF8(strings.TrimRight(string(line), "\r\n"), "\uFFFD"))
		}
		t.offset, t.inLongLine = t.offset+int64(len(line)), isCut
	}
	return ctx.Err()
}
