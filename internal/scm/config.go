//go:build windows

package scm

import (
	"errors"
	"strings"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// configSize is the documented limit of what the two configuration queries return.
const configSize = 8 << 10

// Config is how a service is set up.
type Config struct {
	Type, StartType, ErrorControl, Tag                uint32
	CommandLine, LoadOrderGroup, Account, DisplayName string
	Dependencies                                      []string
	Delayed                                           bool
	// Description is nil if there is none. It may be in a resource file that is missing, which DescriptionErr says.
	Description    *string
	DescriptionErr error
}

// Settings are the parts of a Config to set. Nil leaves one as it is.
type Settings struct {
	Type, StartType, ErrorControl                                            *uint32
	CommandLine, LoadOrderGroup, Account, Password, DisplayName, Description *string
	Dependencies                                                             *[]string
	Delayed                                                                  *bool
}

// QueryConfig returns the configuration of a service.
func QueryConfig(name string) (config Config, err error) {
	err = with(name, windows.SERVICE_QUERY_CONFIG, func(service windows.Handle) error {
		var needed uint32
		buffer := make([]byte, configSize)
		raw := (*windows.QUERY_SERVICE_CONFIG)(unsafe.Pointer(&buffer[0]))
		if err := windows.QueryServiceConfig(service, raw, configSize, &needed); err != nil {
			return err
		}
		config = Config{
			Type: raw.ServiceType, StartType: raw.StartType, ErrorControl: raw.ErrorControl, Tag: raw.TagId,
			CommandLine:    windows.UTF16PtrToString(raw.BinaryPathName),
			LoadOrderGroup: windows.UTF16PtrToString(raw.LoadOrderGroup),
			Account:        windows.UTF16PtrToString(raw.ServiceStartName),
			DisplayName:    windows.UTF16PtrToString(raw.DisplayName),
			Dependencies:   splitBlock(raw.Dependencies),
			Delayed:        isDelayed(service),
		}
		config.Description, config.DescriptionErr = description(service)
		return nil
	})
	return config, err
}

func description(service windows.Handle) (*string, error) {
	var needed uint32
	buffer := make([]byte, configSize)
	if err := windows.QueryServiceConfig2(service, windows.SERVICE_CONFIG_DESCRIPTION, &buffer[0], configSize, &needed); err != nil {
		return nil, err
	}
	text := (*windows.SERVICE_DESCRIPTION)(unsafe.Pointer(&buffer[0])).Description
	if text == nil {
		return nil, nil
	}
	return new(windows.UTF16PtrToString(text)), nil
}

// isDelayed is false where the manager knows no delayed start.
func isDelayed(service windows.Handle) bool {
	var delayed, needed uint32
	err := windows.QueryServiceConfig2(service, windows.SERVICE_CONFIG_DELAYED_AUTO_START_INFO, (*byte)(unsafe.Pointer(&delayed)), 4, &needed)
	return err == nil && delayed != 0
}

// Create adds a service. If a part of the settings is refused, no service is left behind.
func Create(name string, s Settings) error {
	var w widener
	wideName, display, command, group := w.text(&name), w.text(s.DisplayName), w.text(s.CommandLine), w.text(s.LoadOrderGroup)
	dependencies, account, password := w.block(s.Dependencies), w.text(s.Account), w.text(s.Password)
	if w.err != nil {
		return w.err
	}
	manager, err := windows.OpenSCManager(nil, nil, windows.SC_MANAGER_CREATE_SERVICE)
	if err != nil {
		return err
	}
	defer windows.CloseServiceHandle(manager) //nolint:errcheck // closing flushes nothing
	service, err := windows.CreateService(manager, wideName, display, windows.SERVICE_ALL_ACCESS,
		orKeep(s.Type), orKeep(s.StartType), orKeep(s.ErrorControl), command, group, nil, dependencies, account, password)
	if err != nil {
		return err
	}
	defer windows.CloseServiceHandle(service) //nolint:errcheck // closing flushes nothing
	if err := s.applyExtras(service); err != nil {
		return errors.Join(err, windows.DeleteService(service))
	}
	return nil
}

// Change sets the given parts of a service's configuration.
func Change(name string, s Settings) error {
	var w widener
	display, command, group := w.text(s.DisplayName), w.text(s.CommandLine), w.text(s.LoadOrderGroup)
	dependencies, account, password := w.block(s.Dependencies), w.text(s.Account), w.text(s.Password)
	if w.err != nil {
		return w.err
	}
	return with(name, windows.SERVICE_CHANGE_CONFIG|windows.SERVICE_QUERY_CONFIG, func(service windows.Handle) error {
		err := windows.ChangeServiceConfig(service, orKeep(s.Type), orKeep(s.StartType), orKeep(s.ErrorControl),
			command, group, nil, dependencies, account, password, display)
		if err != nil {
			return err
		}
		return s.applyExtras(service)
	})
}

// applyExtras sets what takes a call of its own.
func (s Settings) applyExtras(service windows.Handle) error {
	if s.Description != nil {
		text, err := windows.UTF16PtrFromString(*s.Description)
		if err == nil {
			info := windows.SERVICE_DESCRIPTION{Description: text}
			err = windows.ChangeServiceConfig2(service, windows.SERVICE_CONFIG_DESCRIPTION, (*byte)(unsafe.Pointer(&info)))
		}
		if err != nil {
			return err
		}
	}
	if s.Delayed == nil || *s.Delayed == isDelayed(service) {
		return nil
	}
	var info windows.SERVICE_DELAYED_AUTO_START_INFO
	if *s.Delayed {
		info.IsDelayedAutoStartUp = 1
	}
	return windows.ChangeServiceConfig2(service, windows.SERVICE_CONFIG_DELAYED_AUTO_START_INFO, (*byte)(unsafe.Pointer(&info)))
}

func orKeep(setting *uint32) uint32 {
	if setting == nil {
		return windows.SERVICE_NO_CHANGE
	}
	return *setting
}

// widener turns optional texts into UTF-16, and keeps the first error.
type widener struct{ err error }

func (w *widener) text(text *string) *uint16 {
	if text == nil || w.err != nil {
		return nil
	}
	var wide *uint16
	wide, w.err = windows.UTF16PtrFromString(*text)
	return wide
}

// block ends each text with a zero, and the whole with another.
func (w *widener) block(texts *[]string) *uint16 {
	if texts == nil {
		return nil
	}
	return &utf16.Encode([]rune(strings.Join(*texts, "\x00") + "\x00\x00"))[0]
}

func splitBlock(block *uint16) []string {
	var texts []string
	for block != nil && *block != 0 {
		texts = append(texts, windows.UTF16PtrToString(block))
		for *block != 0 {
			block = (*uint16)(unsafe.Add(unsafe.Pointer(block), 2))
		}
		block = (*uint16)(unsafe.Add(unsafe.Pointer(block), 2))
	}
	return texts
}
