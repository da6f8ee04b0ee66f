//go:build windows

package winaccount

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/wincall"
)

// netAPI is the Database of netapi32.dll.
type netAPI struct{}

// everything is the MAX_PREFERRED_LENGTH that has a list returned whole.
const everything = uint32(0xffffffff)

func free[T any](buffer *T) { _ = windows.NetApiBufferFree((*byte)(unsafe.Pointer(buffer))) }

// list calls a function whose last arguments are a buffer, its length, two counts and perhaps a handle to resume with.
func list[T any](name string, text func(T) string, args ...any) ([]string, error) {
	var buffer *T
	var count, total uint32
	if err := wincall.Net(name, append(args, &buffer, everything, &count, &total, nil)...); err != nil || buffer == nil {
		return nil, err
	}
	defer free(buffer)
	var texts []string
	for _, entry := range unsafe.Slice(buffer, count) {
		texts = append(texts, text(entry))
	}
	return texts, nil
}
