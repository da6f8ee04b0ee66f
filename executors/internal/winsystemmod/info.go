//go:build windows

package winsystemmod

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// getSystemInfo describes the operating system, the domain and the hardware. It leaves out the few keys that only WMI has.
func getSystemInfo(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	info := value.NewDict()
	for _, add := range []func(*value.Dict) error{addRelease, addDomain, addHardware} {
		if err := add(info); err != nil {
			return nil, err
		}
	}
	return info, nil
}

func addRelease(info *value.Dict) error {
	release := wininfo.OS()
	root, err := windows.GetSystemWindowsDirectory()
	architecture, systemType := "64-bit", "x64-based PC"
	if runtime.GOARCH == "arm64" {
		architecture, systemType = "ARM 64-bit Processor", "ARM64-based PC"
	}
	info.Update(value.DictOf(
		"name", computerName(), "dns_hostname", computerName(), "caption", wininfo.ComputerName(windows.ComputerNameNetBIOS),
		"description", wininfo.Text(serverKey, "srvcomment"),
		"install_date", time.Unix(int64(wininfo.Number(wininfo.VersionKey, "InstallDate")), 0).Format(time.DateTime),
		"last_boot", wininfo.BootTime().Format(time.DateTime),
		"os_manufacturer", "Microsoft Corporation", "os_name", release.Caption, "os_version", release.Version,
		"os_architecture", architecture, "system_type", systemType,
		"os_type", []string{1: "Work Station", "Domain Controller", "Server"}[release.ProductType%4],
		"organization", wininfo.Text(wininfo.VersionKey, "RegisteredOrganization"),
		"registered_user", wininfo.Text(wininfo.VersionKey, "RegisteredOwner"),
		"system_directory", filepath.Join(root, "system32"), "system_drive", filepath.VolumeName(root), "windows_directory", root,
	))
	return err
}

func addDomain(info *value.Dict) error {
	name, inDomain, err := membership()
	info.Update(value.DictOf("domain", name, "part_of_domain", inDomain, "workgroup", name, "domain_role", wininfo.DomainRole()))
	if inDomain {
		info.Set("workgroup", nil)
	}
	return err
}

func addHardware(info *value.Dict) error {
	firmware := wininfo.ReadFirmware()
	memory, _, err := wininfo.Memory()
	sockets, cores := wininfo.Processors()
	info.Update(value.DictOf(
		"hardware_manufacturer", firmware.Manufacturer, "hardware_model", firmware.Product, "hardware_serial", firmware.Serial,
		"chassis_sku_number", value.StrOrNone(firmware.SKU), "chassis_bootup_state", chassisState(firmware.BootState),
		"thermal_state", chassisState(firmware.ThermalState),
		"total_physical_memory", withUnit(memory.Total), "total_physical_memory_raw", strconv.FormatUint(memory.Total, 10),
		"processors", sockets, "processor_cores", cores, "processors_logical", wininfo.LogicalProcessors(),
		"processor_manufacturer", wininfo.Text(wininfo.ProcessorKey, "VendorIdentifier"),
		"processor_max_clock_speed", fmt.Sprintf("%dMHz", wininfo.Number(wininfo.ProcessorKey, "~MHz")),
		"bios_manufacturer", firmware.BIOSVendor, "bios_version", value.StrOrNone(append(firmware.BIOSDetails, "")[0]),
		"bios_details", firmware.BIOSDetails, "bios_caption", firmware.BIOSName, "bios_description", firmware.BIOSName,
	))
	return err
}

func chassisState(number int) string {
	if number < 1 || number > 6 {
		return "Unknown"
	}
	return []string{1: "Other", "Unknown", "Safe", "Warning", "Critical", "Non-recoverable"}[number]
}

func withUnit(bytes uint64) string {
	size, units := float64(bytes), []string{"B", "KB", "MB", "GB", "TB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.3f%s", size, units[0])
}
