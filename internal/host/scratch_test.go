package host

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestABackgroundCommandsInputLeavesNoFile(t *testing.T) {
	file, err := spoolInput(strings.NewReader("secret"))
	if err != nil {
		t.Fatal(err)
	}
	content, _ := io.ReadAll(file)
	file.Close()
	if _, err := os.Stat(file.Name()); string(content) != "secret" || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("read %q, and then: %v", content, err)
	}
}
