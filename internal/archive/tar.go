package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"pinch/internal/host"
)

// errNotTar says that a file does not start like a tar file in any compression that is known.
var errNotTar = errors.New("not a tar archive")

const tarBlock = 512

func (a Archive) walkTar(ctx context.Context, visit func(member) error) error {
	file, err := os.Open(a.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	stream, err := a.decompress(ctx, file)
	if err != nil {
		return err
	}
	defer stream.Close()

	reader := tar.NewReader(stream)
	for first := true; ; first = false {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			// The checksum of a compressed stream comes after the last member. Padding may follow it.
			if _, err = io.Copy(io.Discard, stream); errors.Is(err, gzip.ErrHeader) {
				return nil
			}
			return err
		case first && (errors.Is(err, tar.ErrHeader) || errors.Is(err, io.ErrUnexpectedEOF)):
			return errNotTar
		case err != nil:
			return err
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		if err := visit(tarMember(header, reader)); err != nil {
			return err
		}
	}
}

// decompress tells the compression by the first bytes, since names often lie.
func (a Archive) decompress(ctx context.Context, file *os.File) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(file, 64<<10)
	start, _ := buffered.Peek(tarBlock)
	starts := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	switch {
	case len(start) == 0:
		return nil, errNotTar
	case len(start) == tarBlock && string(start[257:262]) == "ustar":
	case starts("\x1f\x8b"):
		return gzip.NewReader(buffered)
	case starts("BZh"):
		return io.NopCloser(bzip2.NewReader(buffered)), nil
	case starts("\xfd7zXZ\x00") && host.Which("xz") != "":
		// The program is faster than the library, and knows the filters for machine code.
		return outputOf(ctx, "xz", "--decompress", "--stdout", "--", a.Path), nil
	case starts("\xfd7zXZ\x00"):
		reader, err := xz.NewReader(buffered)
		return io.NopCloser(reader), err
	case starts("\x5d\x00\x00"):
		reader, err := lzma.NewReader(buffered)
		return io.NopCloser(reader), err
	case starts("\x28\xb5\x2f\xfd"), starts("\x50\x2a\x4d\x18"):
		reader, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return reader.IOReadCloser(), nil
	case len(a.Decompressor) > 0:
		return outputOf(ctx, append(slices.Clone(a.Decompressor), a.Path)...), nil
	}
	return io.NopCloser(buffered), nil
}

// outputOf streams what a command prints. Its failure is the stream's last error, and closing the stream ends it.
func outputOf(ctx context.Context, argv ...string) io.ReadCloser {
	ctx, cancel := context.WithCancel(ctx)
	reader, writer := io.Pipe()
	go func() {
		_, err := host.RunTool(ctx, host.Command{Argv: argv, Stdout: writer})
		if err != nil {
			err = fmt.Errorf("failed to decompress: %w", err)
		}
		writer.CloseWithError(err)
	}()
	return commandOutput{reader, cancel}
}

type commandOutput struct {
	*io.PipeReader
	cancel context.CancelFunc
}

func (c commandOutput) Close() error {
	c.cancel()
	return c.PipeReader.Close()
}

func tarMember(header *tar.Header, content io.Reader) member {
	m := member{
		name: header.Name, link: header.Linkname, modified: header.ModTime,
		mode: host.FileMode(uint32(header.Mode & 0o7777)), hasMode: true,
		owner: &owner{header.Uname, header.Gname, header.Uid, header.Gid},
		major: int(header.Devmajor), minor: int(header.Devminor),
		open: func() (io.ReadCloser, error) { return io.NopCloser(content), nil },
	}
	switch header.Typeflag {
	case tar.TypeDir:
		m.kind, m.name = folder, strings.TrimRight(m.name, "/")
	case tar.TypeSymlink:
		m.kind = symlink
	case tar.TypeLink:
		m.kind = hardLink
	case tar.TypeFifo:
		m.kind = pipe
	case tar.TypeChar:
		m.kind = charDevice
	case tar.TypeBlock:
		m.kind = blockDevice
	}
	return m
}
