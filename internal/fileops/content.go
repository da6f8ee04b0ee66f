package fileops

import (
	"bytes"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"pinch/internal/digest"
	"pinch/internal/host"
	"pinch/internal/textedit"
)

// Content is what a file should hold: bytes in memory, or a file that is only ever streamed.
type Content struct {
	// URL is its source, or "" for content that was given outright.
	URL string
	// Sum, if there is one, spares reading the content to compare it.
	Sum Sum
	// Unverified says that Sum is only a claim, which Verify must check.
	Unverified bool

	data  []byte
	local func() (string, error) // nil for data
}

// Literal returns content that was given outright.
func Literal(data []byte) *Content { return &Content{data: data} }

// FileContent returns the content of a local file that stands for url.
func FileContent(url, path string) *Content {
	return &Content{URL: url, local: func() (string, error) { return path, nil }}
}

// Path returns the local file that holds the content, or "" if it is in memory.
func (c *Content) Path() (string, error) {
	if c.local == nil {
		return "", nil
	}
	return c.local()
}

func (c *Content) open() (io.ReadCloser, error) {
	if c.local == nil {
		return io.NopCloser(bytes.NewReader(c.data)), nil
	}
	path, err := c.local()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// head returns up to limit bytes.
func (c *Content) head(limit int64) ([]byte, error) {
	stream, err := c.open()
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return io.ReadAll(io.LimitReader(stream, limit))
}

// Digest computes the content's digest.
func (c *Content) Digest(algorithm string) (Sum, error) {
	stream, err := c.open()
	if err != nil {
		return Sum{}, Worded(err)
	}
	defer stream.Close()
	hex, err := digest.Reader(algorithm, stream)
	return Sum{algorithm, hex}, Worded(err)
}

// Verify checks a claimed Sum. Subject is what the error calls the content.
func (c *Content) Verify(subject string) error {
	if !c.Unverified {
		return nil
	}
	actual, err := c.Digest(c.Sum.Type)
	if err == nil && actual != c.Sum {
		return &checksumError{subject, c.Sum, actual}
	}
	c.Unverified = err != nil
	return err
}

// checksumError says that a source is not what its source_hash claims.
type checksumError struct {
	Subject         string
	Claimed, Actual Sum
}

func (e *checksumError) Error() string {
	return "Specified " + e.Claimed.Type + " checksum for " + Redact(e.Subject) + " (" + e.Claimed.Hex +
		") does not match actual checksum (" + e.Actual.Hex + ")"
}

// HeldBy reports whether the file at path has the content.
func (c *Content) HeldBy(path string) (bool, error) {
	if c.Sum.Hex != "" {
		actual, err := SumOf(c.Sum.Type, path)
		return actual == c.Sum, err
	}
	have, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer have.Close()
	want, err := c.open()
	if err != nil {
		return false, err
	}
	defer want.Close()
	if c.local == nil {
		return sameBytes(have, want, min(len(c.data)+1, compareBlock))
	}
	return sameBytes(have, want, compareBlock)
}

const compareBlock = 32 << 10

func sameBytes(a, b io.Reader, block int) (bool, error) {
	bufferA, bufferB := make([]byte, block), make([]byte, block)
	for {
		countA, errA := io.ReadFull(a, bufferA)
		countB, errB := io.ReadFull(b, bufferB)
		for _, err := range []error{errA, errB} {
			if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				return false, err
			}
		}
		if same := bytes.Equal(bufferA[:countA], bufferB[:countB]); !same || countA < block {
			return same, nil
		}
	}
}

// Write streams the content to a file.
func (c *Content) Write(path string, opts host.WriteOptions) error {
	stream, err := c.open()
	if err != nil {
		return err
	}
	defer stream.Close()
	return host.WriteFrom(path, stream, opts)
}

// Text returns content that is in memory.
func (c *Content) Text() string { return string(c.data) }

// Encoding holds the arguments that say how text is to be written.
type Encoding struct {
	Charset string `salt:"encoding,default=None"`
	Errors  string `salt:"encoding_errors,default=strict"`
}

// Encode returns text as content, in UTF-8 unless another encoding is given.
func (e Encoding) Encode(text string) (*Content, error) {
	if e.Charset == "" || !utf8.ValidString(text) {
		return Literal([]byte(text)), nil
	}
	data, err := textedit.Encode(text, e.Charset, e.Errors)
	return Literal(data), err
}
