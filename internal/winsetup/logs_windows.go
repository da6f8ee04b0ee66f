package winsetup

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows/svc/eventlog"
)

const eventSource = "Pinch"

// ErrorLog is the standard error of the service and its jobs: crashes, and what fails before the config is known.
func ErrorLog() string { return filepath.Join(rootDir(), "var", "log", "salt", "minion.stderr") }

// ReportError puts a message in Windows' Application log, if that can be reached.
func ReportError(message string) {
	if log, err := eventlog.Open(eventSource); err == nil {
		defer log.Close()
		_ = log.Error(1, strings.ReplaceAll(message, "\x00", ""))
	}
}

// logMarks holds how long each of some logs was.
type logMarks []logMark

type logMark struct {
	path string
	size int64
}

func markLogs(paths ...string) (marks logMarks) {
	for _, path := range paths {
		mark := logMark{path: path}
		if info, err := os.Stat(path); err == nil {
			mark.size = info.Size()
		}
		marks = append(marks, mark)
	}
	return marks
}

// since returns the last of what was added to each log, each part on a new line.
func (marks logMarks) since() (text string) {
	const most = 4 << 10
	for _, mark := range marks {
		file, err := os.Open(mark.path)
		if err != nil {
			continue
		}
		if end, err := file.Seek(0, io.SeekEnd); err == nil {
			if end < mark.size {
				mark.size = 0 // it was rotated
			}
			added, _ := io.ReadAll(io.NewSectionReader(file, max(mark.size, end-most), most))
			if lines := strings.TrimSpace(strings.ToValidUTF8(string(added), "")); lines != "" {
				text += "\n" + lines
			}
		}
		file.Close()
	}
	return text
}
