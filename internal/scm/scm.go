//go:build windows

// Package scm talks to the Windows service control manager. Each call asks for no more rights than it needs, so that
// protected services can be read, and no handle outlasts a call.
package scm

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Entry names one service.
type Entry struct{ Name, DisplayName string }

// Status is what a service is doing at one moment.
type Status = windows.SERVICE_STATUS_PROCESS

// List returns the services, without the drivers, sorted by name.
func List() ([]Entry, error) {
	manager, err := windows.OpenSCManager(nil, nil, windows.SC_MANAGER_ENUMERATE_SERVICE)
	if err != nil {
		return nil, err
	}
	defer windows.CloseServiceHandle(manager) //nolint:errcheck // nothing was written

	var entries []Entry
	var resume uint32
	for more := true; more; {
		var needed, count uint32
		buffer := make([]byte, 256<<10) // the most that the call accepts
		err := windows.EnumServicesStatusEx(manager, windows.SC_ENUM_PROCESS_INFO, windows.SERVICE_WIN32, windows.SERVICE_STATE_ALL,
			&buffer[0], uint32(len(buffer)), &needed, &count, &resume, nil)
		if more = errors.Is(err, windows.ERROR_MORE_DATA) && count > 0; err != nil && !more {
			return nil, err
		}
		for _, s := range unsafe.Slice((*windows.ENUM_SERVICE_STATUS_PROCESS)(unsafe.Pointer(&buffer[0])), count) {
			entries = append(entries, Entry{windows.UTF16PtrToString(s.ServiceName), windows.UTF16PtrToString(s.DisplayName)})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// QueryStatus returns the present status of a service.
func QueryStatus(name string) (status Status, err error) {
	err = with(name, windows.SERVICE_QUERY_STATUS, func(service windows.Handle) error {
		var needed uint32
		return windows.QueryServiceStatusEx(service, windows.SC_STATUS_PROCESS_INFO,
			(*byte)(unsafe.Pointer(&status)), uint32(unsafe.Sizeof(status)), &needed)
	})
	return status, err
}

// Start asks a service to start, and does not wait for it.
func Start(name string) error {
	return with(name, windows.SERVICE_START, func(service windows.Handle) error { return windows.StartService(service, 0, nil) })
}

// Stop asks a service to stop, and does not wait for it.
func Stop(name string) error {
	return with(name, windows.SERVICE_STOP, func(service windows.Handle) error {
		return windows.ControlService(service, windows.SERVICE_CONTROL_STOP, &windows.SERVICE_STATUS{})
	})
}

// Delete marks a service for removal. It is gone once it has stopped and nobody has it open.
func Delete(name string) error { return with(name, windows.DELETE, windows.DeleteService) }

// with opens a service for the length of use.
func with(name string, access uint32, use func(windows.Handle) error) error {
	wideName, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return windows.ERROR_INVALID_NAME
	}
	manager, err := windows.OpenSCManager(nil, nil, windows.SC_MANAGER_CONNECT)
	if err != nil {
		return err
	}
	defer windows.CloseServiceHandle(manager) //nolint:errcheck // closing flushes nothing
	service, err := windows.OpenService(manager, wideName, access)
	if err != nil {
		return err
	}
	defer windows.CloseServiceHandle(service) //nolint:errcheck // closing flushes nothing
	return use(service)
}
