package grains

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pinch/internal/value"
)

func cpu(_ context.Context, s *system) (*value.Dict, error) {
	count, model, flags := 0, "Unknown", ""
	for line := range strings.Lines(s.read("/proc/cpuinfo")) {
		key, text, _ := cutPair(line, ":")
		switch key {
		case "processor":
			count++
		case "# processors": // s390
			count, _ = strconv.Atoi(text)
		case "Processor": // old ARM
			count = 1
			model, _, _ = strings.Cut(text, "-")
		case "vendor_id", "model name", "cpu":
			model, _, _ = cutPair(text, ":")
		case "flags", "Features":
			flags = text
		}
	}
	return value.DictOf("num_cpus", count, "cpu_model", model, "cpu_flags", strings.Fields(flags)), nil
}

func memory(_ context.Context, s *system) (*value.Dict, error) {
	grains := value.DictOf("mem_total", 0, "swap_total", 0)
	for line := range strings.Lines(s.read("/proc/meminfo")) {
		key, text, _ := cutPair(line, ":")
		kibibytes, _ := strconv.ParseInt(strings.TrimSuffix(text, " kB"), 10, 64)
		switch key {
		case "MemTotal":
			grains.Set("mem_total", kibibytes/1024)
		case "SwapTotal":
			grains.Set("swap_total", kibibytes/1024)
		}
	}
	return grains, nil
}

// pciAttribute returns one attribute, such as the class, of each PCI device.
func (s *system) pciAttribute(name string) []string {
	texts := s.glob("/sys/bus/pci/devices/*/" + name)
	for i, file := range texts {
		texts[i] = s.read(file)
	}
	return texts
}

// gpus needs lspci for the names, and runs it only if there is a display controller or accelerator to name.
func gpus(ctx context.Context, s *system) (*value.Dict, error) {
	found := value.NewList()
	isGPU := func(class string) bool { return strings.HasPrefix(class, "0x03") || strings.HasPrefix(class, "0x12") }
	if s.allows("enable_lspci") && s.allows("enable_gpu_grains") && s.has("lspci") &&
		slices.ContainsFunc(s.pciAttribute("class"), isGPU) {
		output, _ := s.run(ctx, "lspci", "-vmm")
		for device := range strings.SplitSeq(output, "\n\n") {
			if gpu := parseGPU(device); gpu != nil {
				found.Append(gpu)
			}
		}
	}
	return value.DictOf("num_gpus", len(found.Items), "gpus", found), nil
}

func parseGPU(device string) *value.Dict {
	fields := map[string]string{}
	for line := range strings.Lines(device) {
		key, text, _ := cutPair(line, ":")
		fields[key] = text
	}
	switch strings.ToLower(fields["Class"]) {
	case "3d controller", "display controller", "processing accelerators", "vga compatible controller":
	default:
		return nil
	}
	words := strings.FieldsFunc(strings.ToLower(fields["Vendor"]), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for _, vendor := range []string{"nvidia", "amd", "ati", "intel", "vmware", "matrox", "aspeed"} {
		if slices.Contains(words, vendor) {
			return value.DictOf("vendor", vendor, "model", fields["Device"])
		}
	}
	return value.DictOf("vendor", "unknown", "model", fields["Device"])
}

const dmiDir = "/sys/class/dmi/id/"

func firmware(_ context.Context, s *system) (*value.Dict, error) {
	grains := s.deviceTree()
	for _, field := range []struct{ grain, file string }{
		{"biosversion", "bios_version"}, {"biosvendor", "bios_vendor"}, {"boardname", "board_name"},
		{"productname", "product_name"}, {"manufacturer", "sys_vendor"}, {"biosreleasedate", "bios_date"},
		{"uuid", "product_uuid"}, {"serialnumber", "product_serial"},
	} {
		if text, ok := s.lookup(dmiDir + field.file); ok {
			if field.grain == "uuid" {
				text = strings.ToLower(text)
			}
			grains.Set(field.grain, text)
		}
	}
	switches := slices.Concat(s.glob("/sys/firmware/efi/efivars/SecureBoot-*"), s.glob("/sys/firmware/efi/vars/SecureBoot-*/data"))
	grains.Set("efi", s.exists("/sys/firmware/efi/efivars") || s.exists("/sys/firmware/efi/vars"))
	grains.Set("efi-secure-boot", len(switches) > 0 && strings.HasSuffix(s.read(switches[0]), "\x01"))
	return grains, nil
}

func (s *system) deviceTree() *value.Dict {
	property := func(name string) string { return strings.TrimRight(s.read("/proc/device-tree/"+name), "\x00") }
	grains := value.NewDict()
	model := property("model")
	if maker, product, ok := strings.Cut(model, ","); ok {
		grains.Update(value.DictOf("manufacturer", maker, "productname", product))
	} else if model != "" {
		grains.Set("productname", model)
	}
	if serial := cmp.Or(property("serial-number"), property("system-id")); serial != "" {
		grains.Set("serialnumber", serial)
	}
	return grains
}

func disks(_ context.Context, s *system) (*value.Dict, error) {
	var spinning, solid []string
	for _, device := range s.glob("/sys/block/*") {
		if target, _ := os.Readlink(s.root + device); strings.HasPrefix(target, "../devices/virtual/") {
			continue
		}
		switch s.read(device + "/queue/rotational") {
		case "0":
			solid = append(solid, path.Base(device))
		case "1":
			spinning = append(spinning, path.Base(device))
		}
	}
	grains := value.DictOf("disks", spinning, "ssds", solid, "fibre_channel_host", s.exists("/sys/class/fc_host"))
	if status, ok := s.lookup("/proc/mdstat"); ok {
		grains.Set("mdadm", raidArrays(status))
	}
	return grains, nil
}

func raidArrays(status string) []string {
	var arrays []string
	for line := range strings.Lines(status) {
		if name, _, ok := strings.Cut(line, " : "); ok && name != "Personalities" {
			arrays = appendNew(arrays, name)
		}
	}
	slices.Sort(arrays)
	return arrays
}

func volumeGroups(ctx context.Context, s *system) (*value.Dict, error) {
	if !s.has("lvm") {
		return nil, nil
	}
	groups := value.NewDict()
	names, _ := s.run(ctx, "lvm", "vgs", "-o", "vg_name", "--noheadings")
	for name := range strings.FieldsSeq(names) {
		groups.Set(name, value.NewList())
	}
	if groups.Len() > 0 {
		volumes, _ := s.run(ctx, "lvm", "lvs", "-o", "vg_name,lv_name", "--noheadings")
		for line := range strings.Lines(volumes) {
			group, volume, _ := cutPair(strings.TrimSpace(line), " ")
			if list, ok := groups.Get(group).(*value.List); ok {
				list.Append(value.Str(volume))
			}
		}
	}
	return value.DictOf("lvm", groups), nil
}
