package grains

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/value"
	"pinch/internal/wininfo"
)

func firmware(context.Context, *system) (*value.Dict, error) {
	const uefi = 2
	var kind uint32
	if get := wininfo.Kernel32("GetFirmwareType"); get.Find() == nil {
		_, _, _ = get.Call(uintptr(unsafe.Pointer(&kind))) // a failure leaves it unknown
	}
	grains := firmwareGrains(wininfo.ReadFirmware())
	grains.Set("efi", kind == uefi)
	grains.Set("efi-secure-boot", wininfo.Number(`SYSTEM\CurrentControlSet\Control\SecureBoot\State`, "UEFISecureBootEnabled") == 1)
	return grains, nil
}

func firmwareGrains(f wininfo.Firmware) *value.Dict {
	bios := append(f.BIOSDetails, "")[0]
	grains := value.DictOf(
		"manufacturer", meaningful(f.Manufacturer, noMaker),
		"productname", meaningful(f.Product, notAvailable),
		"serialnumber", meaningful(f.Serial, noNumber),
		"uuid", meaningful(f.UUID, notAvailable),
		"biosversion", meaningful(f.BIOSName, noNumber),
		"biosstring", meaningful(bios, notAvailable),
		"motherboard", value.DictOf("productname", meaningful(f.BoardProduct, notAvailable), "serialnumber", meaningful(f.BoardSerial, noNumber)),
		"virtual", "physical",
	)
	// The first row that fits decides. An empty text fits all.
	for _, sign := range []struct{ maker, product, bios, virtual, subtype string }{
		{maker: "QEMU", virtual: "kvm"},
		{bios: "VRTUAL", virtual: "HyperV"},
		{bios: "A M I", virtual: "VirtualPC"},
		{bios: "Xen", product: "HVM domU", virtual: "Xen", subtype: "HVM domU"},
		{bios: "Xen", virtual: "Xen"},
		{bios: "AMAZON", virtual: "EC2"},
		{maker: "Bochs", virtual: "kvm"},
		{product: "oVirt", virtual: "kvm", subtype: "oVirt"},
		{product: "RHEV Hypervisor", virtual: "kvm", subtype: "rhev"},
		{product: "VirtualBox", virtual: "VirtualBox"},
		{product: "VMware", virtual: "VMware"},
		{maker: "Microsoft", product: "Virtual Machine", virtual: "VirtualPC"},
		{product: "OpenStack", virtual: "OpenStack"},
		{maker: "Parallels", virtual: "Parallels"},
		{maker: "Nutanix", product: "AHV", virtual: "kvm", subtype: "Nutanix AHV"},
		{product: "CloudStack KVM Hypervisor", virtual: "kvm", subtype: "cloudstack"},
	} {
		if strings.Contains(f.Manufacturer, sign.maker) && strings.Contains(f.Product, sign.product) && strings.Contains(bios, sign.bios) {
			if grains.Set("virtual", sign.virtual); sign.subtype != "" {
				grains.Set("virtual_subtype", sign.subtype)
			}
			break
		}
	}
	return grains
}

func disks() (*value.Dict, error) {
	devices, err := deviceNames()
	var numbers []int
	for _, name := range devices {
		if digits, isDisk := strings.CutPrefix(name, "PhysicalDrive"); isDisk {
			if n, err := strconv.Atoi(digits); err == nil {
				numbers = append(numbers, n)
			}
		}
	}
	slices.Sort(numbers)
	var all, solid []string
	for _, n := range numbers {
		path := `\\.\PhysicalDrive` + strconv.Itoa(n)
		if all = append(all, path); isSolidState(path) {
			solid = append(solid, path)
		}
	}
	return value.DictOf("disks", all, "ssds", solid), err
}

func deviceNames() ([]string, error) {
	for size := 32 << 10; ; size *= 4 {
		buffer := make([]uint16, size)
		n, err := windows.QueryDosDevice(nil, &buffer[0], uint32(size))
		if !errors.Is(err, windows.ERROR_INSUFFICIENT_BUFFER) {
			return strings.Split(string(utf16.Decode(buffer[:n])), "\x00"), err
		}
	}
}

// isSolidState asks a disk whether seeking takes it time. That needs no access to its data.
func isSolidState(path string) bool {
	const queryProperty, seekPenalty = 0x2d1400, 7 // IOCTL_STORAGE_QUERY_PROPERTY, StorageDeviceSeekPenaltyProperty
	disk, err := windows.CreateFile(windows.StringToUTF16Ptr(path), 0, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return false
	}
	defer windows.CloseHandle(disk) //nolint:errcheck // nothing was written
	var answer [12]byte             // version, size and the flag
	var size uint32
	query := [12]byte{seekPenalty}
	err = windows.DeviceIoControl(disk, queryProperty, &query[0], uint32(len(query)), &answer[0], uint32(len(answer)), &size, nil)
	return err == nil && size > 8 && answer[8] == 0
}
