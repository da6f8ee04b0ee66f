//go:build windows

package wininfo

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows/registry"
)

// Firmware is what the BIOS says of itself and the machine. What it does not say is "".
type Firmware struct {
	BIOSVendor, BIOSName string
	// BIOSDetails start with the firmware's ACPI name and revision, such as "VRTUAL - 1".
	BIOSDetails                              []string
	Manufacturer, Product, Serial, UUID, SKU string
	BoardProduct, BoardSerial                string
	// BootState and ThermalState are the chassis's, from 1 for "other" to 6 for "non-recoverable".
	BootState, ThermalState int
}

// ReadFirmware reads the SMBIOS table.
func ReadFirmware() Firmware {
	const rawSMBIOS = 'R'<<24 | 'S'<<16 | 'M'<<8 | 'B'
	get := Kernel32("GetSystemFirmwareTable")
	size, _, _ := get.Call(rawSMBIOS, 0, 0, 0)
	table := make([]byte, size+1)
	written, _, _ := get.Call(rawSMBIOS, 0, uintptr(unsafe.Pointer(&table[0])), size)
	f := parseSMBIOS(table[:min(written, size)])

	f.BIOSDetails = setting(`HARDWARE\DESCRIPTION\System`, "SystemBiosVersion", registry.Key.GetStringsValue)
	if len(f.BIOSDetails) > 1 { // where WMI's name of the BIOS comes from
		f.BIOSName = strings.TrimSpace(f.BIOSDetails[1])
	}
	return f
}

// record is one structure of the table: fields at fixed places, some of which are numbers of texts.
type record struct {
	fields []byte
	texts  []string
}

func (r record) number(offset int) int {
	if offset >= len(r.fields) {
		return 0
	}
	return int(r.fields[offset])
}

func (r record) text(offset int) string {
	if n := r.number(offset); n > 0 && n <= len(r.texts) {
		return strings.ToValidUTF8(strings.TrimSpace(r.texts[n-1]), "\uFFFD")
	}
	return ""
}

// parseSMBIOS reads Windows' RawSMBIOSData: a header of eight bytes, then the structures of DMTF's DSP0134.
func parseSMBIOS(table []byte) (f Firmware) {
	const header, bios, system, board, chassis = 8, 0, 1, 2, 3
	first := map[int]record{}
	for rest := table[min(header, len(table)):]; len(rest) >= 4 && 4 <= rest[1] && int(rest[1]) <= len(rest); {
		fields := rest[:rest[1]]
		texts, after, _ := bytes.Cut(rest[len(fields):], []byte{0, 0})
		if _, seen := first[int(fields[0])]; !seen {
			first[int(fields[0])] = record{fields, strings.Split(string(texts), "\x00")}
		}
		rest = after
	}
	f.BIOSVendor, f.BIOSName = first[bios].text(4), first[bios].text(5)
	f.Manufacturer, f.Product, f.Serial, f.SKU = first[system].text(4), first[system].text(5), first[system].text(7), first[system].text(0x19)
	if fields := first[system].fields; len(fields) >= 24 {
		f.UUID = formatUUID(fields[8:24])
	}
	f.BoardProduct, f.BoardSerial = first[board].text(5), first[board].text(7)
	f.BootState, f.ThermalState = first[chassis].number(9), first[chassis].number(11)
	return f
}

// formatUUID reads the first three parts with their low bytes first, as Windows does for every version of SMBIOS.
func formatUUID(b []byte) string {
	le := binary.LittleEndian
	return fmt.Sprintf("%08x-%04x-%04x-%x-%x", le.Uint32(b), le.Uint16(b[4:]), le.Uint16(b[6:]), b[8:10], b[10:16])
}
