package grains

import (
	"testing"

	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// The expected values are those of Salt's grains, but for the last release, which Salt calls 2021.
func TestWindowsRelease(t *testing.T) {
	for caption, want := range map[string]string{
		"Microsoft Windows 11 Pro":                               "11 (11,)",
		"Microsoft Windows 8.1 Enterprise":                       "8.1 (8, 1)",
		"Microsoft Windows Server 2012 R2 Standard":              "2012ServerR2 (2012, 2)",
		"Microsoft Windows Server 2025 Datacenter Azure Edition": "2025Server (2025,)",
		"Microsoft Windows Server Datacenter":                    "2019Server (2019,)",
		"Microsoft Windows 10 Enterprise LTSC 2021":              "10 (10,)",
	} {
		if release, parts := windowsRelease(caption); release+" "+value.Repr(parts) != want {
			t.Errorf("%s: got %s %s, want %s", caption, release, value.Repr(parts), want)
		}
	}
}

func TestFirmwareGrains(t *testing.T) {
	for _, c := range []struct{ maker, product, bios, serial, want string }{
		{"Microsoft Corporation", "Virtual Machine", "VRTUAL - 1", "7", "('HyperV', None, 'Microsoft Corporation', 'Virtual Machine', '7')"},
		{"Xen", "HVM domU", "Xen - 0", "0", "('Xen', 'HVM domU', 'Xen', 'HVM domU', None)"},
		{"Amazon EC2", "t3.micro", "AMAZON - 1", "", "('EC2', None, 'Amazon EC2', 't3.micro', None)"},
		{"VMware, Inc.", "VMware7,1", "INTEL  - 6040000", "Default string", "('VMware', None, 'VMware, Inc.', 'VMware7,1', 'Default string')"},
		{"System manufacturer", "To Be Filled By O.E.M.", "DELL   - 0", "0123456789", "('physical', None, None, None, None)"},
	} {
		grains := firmwareGrains(wininfo.Firmware{Manufacturer: c.maker, Product: c.product, BIOSDetails: []string{c.bios}, Serial: c.serial})
		var got value.Tuple
		for _, name := range []string{"virtual", "virtual_subtype", "manufacturer", "productname", "serialnumber"} {
			got = append(got, value.OrNone(grains.Get(name)))
		}
		if value.Repr(got) != c.want {
			t.Errorf("got %s, want %s", value.Repr(got), c.want)
		}
	}
}
