package archive

import (
	"archive/zip"
	"compress/bzip2"
	"compress/flate"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"pinch/internal/host"
	"pinch/internal/value"
)

// errNotZip says that a file has no zip directory.
var errNotZip = errors.New("File is not a zip file")

const (
	encryptedFlag  = 1 << 0
	descriptorFlag = 1 << 3
	bzip2Method    = 12
	longestLink    = 4096

	unixTypeBits = 0o170000
	unixSymlink  = 0o120000
)

func openZip(path string) (*zip.ReadCloser, error) {
	reader, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return nil, errNotZip
	}
	return reader, err
}

// Encrypted reports whether any member of a zip file needs a password.
func Encrypted(path string) (bool, error) {
	reader, err := openZip(path)
	if err != nil {
		return false, err
	}
	defer reader.Close()
	return slices.ContainsFunc(reader.File, func(f *zip.File) bool { return f.Flags&encryptedFlag != 0 }), nil
}

func (a Archive) walkZip(visit func(member) error) error {
	reader, err := openZip(a.Path)
	if err != nil {
		return err
	}
	defer reader.Close()
	for _, file := range reader.File {
		bits := file.ExternalAttrs >> 16
		m := member{name: file.Name, mode: host.FileMode(bits & 0o7777), hasMode: bits != 0}
		m.open = func() (io.ReadCloser, error) { return openEntry(file, a.Password) }
		if !utf8.ValidString(m.name) {
			m.name, _ = charmap.CodePage437.NewDecoder().String(m.name) // every byte has a meaning
		}
		switch {
		case strings.HasSuffix(m.name, "/"):
			m.kind = folder
		case bits&unixTypeBits == unixSymlink:
			m.kind = symlink
		}
		if err := visit(m); err != nil {
			return err
		}
	}
	return nil
}

// target returns where a symbolic link points. A zip file has that as the member's content.
func (m member) target() (string, error) {
	if m.link != "" {
		return m.link, nil
	}
	content, err := m.open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	text, err := io.ReadAll(io.LimitReader(content, longestLink))
	return string(text), err
}

func openEntry(file *zip.File, password string) (io.ReadCloser, error) {
	raw, err := file.OpenRaw()
	if err == nil && file.Flags&encryptedFlag != 0 {
		raw, err = decrypt(raw, file, password)
	}
	if err != nil {
		return nil, err
	}
	switch file.Method {
	case zip.Store:
	case zip.Deflate:
		raw = flate.NewReader(raw)
	case bzip2Method:
		raw = bzip2.NewReader(raw)
	default:
		return nil, fmt.Errorf("compression method %d is not supported", file.Method)
	}
	return io.NopCloser(&checkedEntry{io.LimitReader(raw, int64(file.UncompressedSize64)), crc32.NewIEEE(), file}), nil
}

// checkedEntry fails at the end of content that does not match its checksum.
type checkedEntry struct {
	content io.Reader
	sum     hash.Hash32
	file    *zip.File
}

func (c *checkedEntry) Read(p []byte) (int, error) {
	n, err := c.content.Read(p)
	c.sum.Write(p[:n])
	if errors.Is(err, io.EOF) && c.sum.Sum32() != c.file.CRC32 {
		err = entryError{"Bad CRC-32 for file", c.file.Name}
	}
	return n, err
}

// entryError is worded as Python's zipfile does, and names the member itself.
type entryError struct{ problem, name string }

func (e entryError) Error() string { return e.problem + " " + value.Repr(value.Str(e.name)) }

// zipCipher undoes the traditional PKWARE encryption (APPNOTE.TXT, section 6.1).
type zipCipher struct {
	source io.Reader
	keys   [3]uint32
}

func decrypt(raw io.Reader, file *zip.File, password string) (io.Reader, error) {
	if password == "" {
		return nil, entryError{"A password is required for file", file.Name}
	}
	cipher := &zipCipher{raw, [3]uint32{0x12345678, 0x23456789, 0x34567890}}
	for _, b := range []byte(password) {
		cipher.absorb(b)
	}
	var header [12]byte
	if _, err := io.ReadFull(cipher, header[:]); err != nil {
		return nil, err
	}
	check := byte(file.CRC32 >> 24)
	if file.Flags&descriptorFlag != 0 {
		check = byte(file.ModifiedTime >> 8)
	}
	if header[11] != check {
		return nil, entryError{"Bad password for file", file.Name}
	}
	return cipher, nil
}

func (c *zipCipher) absorb(plain byte) {
	c.keys[0] = crc32.IEEETable[byte(c.keys[0])^plain] ^ c.keys[0]>>8
	c.keys[1] = (c.keys[1]+c.keys[0]&0xff)*134775813 + 1
	c.keys[2] = crc32.IEEETable[byte(c.keys[2])^byte(c.keys[1]>>24)] ^ c.keys[2]>>8
}

func (c *zipCipher) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	for i := range p[:n] {
		key := c.keys[2] | 2
		p[i] ^= byte(key * (key ^ 1) >> 8)
		c.absorb(p[i])
	}
	return n, err
}
