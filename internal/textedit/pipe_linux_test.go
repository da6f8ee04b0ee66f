package textedit

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAPipeIsNotEdited(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.OpenFile(path, os.O_RDWR, 0) // so that a write which is let through does not hang the test
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	file, err := Open(path, "")
	if err != nil {
		t.Fatal(err)
	}
	if saved, appended := file.Save("a"), file.Append("a"); !errors.Is(saved, errPipe) || !errors.Is(appended, errPipe) {
		t.Errorf("saving gave %v, and appending %v", saved, appended)
	}
}
