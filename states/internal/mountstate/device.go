package mountstate

import (
	"context"
	"path"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/py"
	"pinch/internal/pypath"
	"pinch/internal/pyre"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// wantedDevice returns the names under which the kernel may list the device, the main one first.
func (m *mounter) wantedDevice(ctx context.Context) ([]string, error) {
	if strings.HasPrefix(m.Device, "/") {
		if m.current() != nil && (slices.Contains(m.opts, "bind") || slices.Contains(m.opts, "rbind")) {
			return []string{m.boundDevice()}, nil
		}
		if mapped := mapperPath(m.Device); pypath.Exists(mapped) {
			return []string{mapped, pypath.Real(m.Device)}, nil
		}
		return []string{pypath.Real(m.Device), m.Device}, nil
	}
	switch tag, text, _ := strings.Cut(m.Device, "="); strings.ToUpper(tag) {
	case "UUID", "LABEL", "PARTUUID", "PARTLABEL":
		return m.taggedDevices(ctx, strings.ToUpper(tag), strings.Trim(text, `"`))
	}
	// The old form for FUSE is helper#source.
	if helper, source, ok := strings.Cut(m.Device, "#"); ok && strings.TrimFunc(helper, py.IsWord) == "" {
		return []string{source}, nil
	}
	return []string{m.Device}, nil
}

// mapperPath turns /dev/group/volume into the name that device-mapper gives it, and anything else into "".
func mapperPath(device string) string {
	parts := strings.Split(strings.ReplaceAll(device, "-", "--"), "/")
	if len(parts) != 4 || parts[1] != "dev" {
		return ""
	}
	return "/dev/mapper/" + parts[2] + "-" + parts[3]
}

func (m *mounter) taggedDevices(ctx context.Context, tag, text string) ([]string, error) {
	names := []string{text}
	if tag == "UUID" {
		names[0] = strings.ToLower(text)
	}
	mayUnmount := m.current() != nil && m.Mount && !slices.Contains(m.currentDevice(), names[0])
	if !mayUnmount && tag != "LABEL" {
		return names, nil
	}
	found, err := systool.Blkid(ctx, m.env, "-t", tag+"="+text)
	if err == nil && found.Len() == 0 && (tag == "LABEL" || len(m.DeviceNameRegex) == 0) {
		err = module.Errorf("Unable to find device with %s %s.", strings.ToLower(tag), text)
	}
	for device := range found.Fields() {
		names = append(names, device, pypath.Real(device))
	}
	return names, err
}

// boundDevice returns the device behind a bind mount, whose options it also takes on if that is asked for.
func (m *mounter) boundDevice() string {
	device := m.current().GetStr("device")
	onDisk, source := strings.HasPrefix(device, "/"), pypath.Real(m.Device)
	for onDisk && source != path.Dir(source) && !m.active.Has(systool.EscapeBlanks(source)) {
		source = path.Dir(source)
	}
	origin := m.active.GetDict(systool.EscapeBlanks(source))
	if origin == nil {
		return device
	}
	if m.CopyActiveOpts {
		m.opts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.opts, shownOptions(origin)))))
	}
	if onDisk {
		return origin.GetStr("device")
	}
	return device
}

// currentDevice returns every name of the device that is mounted.
func (m *mounter) currentDevice() []string {
	device := m.current().GetStr("device")
	names := []string{device, pypath.Real(device)}
	for _, key := range []string{"alt_device", "device_uuid", "device_label"} {
		if name, ok := m.current().Get(key).(value.Str); ok && name != "" && !slices.Contains(names, string(name)) {
			names = append(names, string(name))
		}
	}
	return names
}

// excusedName returns a name of the mounted device that device_name_regex accepts, or "".
func (m *mounter) excusedName(names []string) (string, error) {
	for _, pattern := range m.DeviceNameRegex {
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			if match, err := re.Match(name); match != nil || err != nil {
				return name, err
			}
		}
	}
	return "", nil
}

// correctDevice unmounts a device that is not the wanted one.
func (m *mounter) correctDevice(ctx context.Context, wanted []string) error {
	names := m.currentDevice()
	if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(wanted, name) }) {
		m.result.Comment = "Target was already mounted"
		return nil
	}
	excused, err := m.excusedName(names)
	if excused != "" || err != nil {
		m.result.Comment = "An umount will not be forced because device matched device_name_regex: " + excused
		return err
	}
	if m.env.Test {
		m.foresee("An umount would have been forced because devices do not match.  Watched: " + m.Device)
		return nil
	}
	shown := m.Device
	if wanted[0] != m.Device {
		shown += " (" + wanted[0] + ")"
	}
	m.result.Changes.Set("umount", "Forced unmount because devices don't match. Wanted: "+shown+", current: "+strings.Join(names, ", "))
	if _, err := m.env.Call(ctx, "mount.umount", m.point, module.Kw("user", m.User)); err != nil {
		return err
	}
	if err := m.look(ctx); err != nil || m.current() == nil {
		return err
	}
	return module.Errorf("Unable to unmount")
}
