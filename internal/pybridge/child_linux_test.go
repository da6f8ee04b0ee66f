package pybridge

import (
	"syscall"
	"testing"

	"pinch/internal/value"
)

func TestKernelEndsPythonWithPinch(t *testing.T) {
	w := newWorld(t, map[string]string{"modules/own.py": `
import ctypes
def signal():
    PR_GET_PDEATHSIG, number = 2, ctypes.c_int()
    ctypes.CDLL(None).prctl(PR_GET_PDEATHSIG, ctypes.byref(number))
    return [number.value]
`})
	w.want(t, value.Repr(value.ListOf(int(syscall.SIGKILL))), "own.signal")
}
