// Package archive lists and unpacks tar and zip files as streams. No member is written outside the target folder.
package archive

import (
	"context"
	"io"
	"io/fs"
	"strings"
	"time"
)

// The formats, by Salt's names.
const (
	Tar = "tar"
	Zip = "zip"
	Rar = "rar"
)

// Archive is a file to be read.
type Archive struct {
	Path, Format string
	// Decompressor is a command that is given Path and prints the tar file, for a compression that is not built in.
	Decompressor []string
	Password     string
}

type kind int

const (
	regular kind = iota
	folder
	symlink
	hardLink
	pipe
	charDevice
	blockDevice
)

type member struct {
	name, link   string
	kind         kind
	mode         fs.FileMode
	hasMode      bool
	inherited    bool      // the mode is that of the file that is replaced
	modified     time.Time // zero if it is not to be restored
	owner        *owner    // nil if the format has none
	major, minor int
	open         func() (io.ReadCloser, error) // good only while the member is visited
}

type owner struct {
	user, group string
	uid, gid    int
}

func (a Archive) walk(ctx context.Context, visit func(member) error) error {
	untilCancelled := func(m member) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(m)
	}
	if a.Format == Zip {
		return a.walkZip(untilCancelled)
	}
	return a.walkTar(ctx, untilCancelled)
}

// GuessFormat returns the format that a file name suggests, or "".
func GuessFormat(name string) string {
	name = strings.ToLower(name)
	for _, ending := range []string{"tar", "tar.gz", "tgz", "tar.bz2", "tbz2", "tbz", "tar.xz", "txz", "tar.lzma", "tlz", "tar.zst", "tzst"} {
		if strings.HasSuffix(name, "."+ending) {
			return Tar
		}
	}
	for _, format := range []string{Zip, Rar} {
		if strings.HasSuffix(name, "."+format) {
			return format
		}
	}
	return ""
}
