package beacon

import (
	"context"
	"errors"
	"math"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/wininfo"
)

// probesNeed is empty because the probes ask Windows itself, where there is no ps module.
const probesNeed = ""

func mountPoints(context.Context, *module.Env) ([]string, error) {
	drives, err := windows.GetLogicalDrives()
	var mounts []string
	for letter := 'A'; letter <= 'Z'; letter++ {
		if drives&(1<<(letter-'A')) != 0 {
			mounts = append(mounts, string(letter)+`:\`)
		}
	}
	return mounts, err
}

func diskPercent(_ context.Context, _ *module.Env, mount string) (float64, error) {
	path, err := windows.UTF16PtrFromString(mount)
	if err != nil {
		return 0, err
	}
	var total, free uint64
	err = windows.GetDiskFreeSpaceEx(path, nil, &total, &free)
	return percentUsed(total, free), err
}

func memoryPercent(context.Context, *module.Env) (float64, error) {
	physical, _, err := wininfo.Memory()
	return percentUsed(physical.Total, physical.Free), err
}

func percentUsed(total, free uint64) float64 {
	if free >= total {
		return 0
	}
	return math.Round(float64(total-free)/float64(total)*1000) / 10
}

func isRunning(_ context.Context, _ *module.Env, name string) (bool, error) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return false, err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if strings.EqualFold(windows.UTF16ToString(entry.ExeFile[:]), name) {
			return true, nil
		}
	}
	if errors.Is(err, windows.ERROR_NO_MORE_FILES) {
		return false, nil
	}
	return false, err
}
