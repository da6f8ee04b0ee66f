package host

import (
	"errors"
	"os"
)

// AppendFile adds data to the end of an existing file, in place and in one write, so that other programs which
// write to the file lose nothing. A full disk leaves the file as it was.
func AppendFile(path string, data []byte) error {
	defer noteChange()
	target, err := FollowLinks(path)
	if err != nil {
		return blame(path, err)
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_APPEND|noFollow, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := file.Stat()
	if err != nil {
		return err
	}
	if err := reserve(file, before.Size(), int64(len(data))); err != nil {
		return blame(path, err)
	}
	written, err := file.Write(data)
	if err == nil {
		return syncIfPossible(file)
	}
	// A part is taken back, unless someone else has written meanwhile.
	if after, statErr := file.Stat(); written > 0 && statErr == nil && after.Size() == before.Size()+int64(written) {
		return errors.Join(err, file.Truncate(before.Size()))
	}
	return err
}
