package grains

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/value"
)

// guest is what the minion runs in: the grains virtual and virtual_subtype.
type guest struct{ kind, subtype string }

// A sign is a text that gives a kind of guest away.
type sign struct {
	text string
	guest
}

// learn takes over what the first sign found in evidence tells, and reports whether there was one.
func (g *guest) learn(evidence string, signs []sign) bool {
	for _, sign := range signs {
		if strings.Contains(evidence, sign.text) {
			if sign.kind != "" {
				g.kind = sign.kind
			}
			if sign.subtype != "" {
				g.subtype = sign.subtype
			}
			return true
		}
	}
	return false
}

// virtual weighs the evidence in Salt's order, and uses a tool's kind of evidence only where that tool is
// installed, so that a host keeps its value when it changes minion.
func virtual(ctx context.Context, s *system) (*value.Dict, error) {
	g := guest{kind: "physical"}
	if !g.askTools(ctx, s) && s.allows("enable_lspci") && s.has("lspci") {
		g.learn(strings.Join(s.pciAttribute("vendor"), " "), []sign{
			{"0x15ad", guest{kind: "VMware"}}, {"0x80ee", guest{kind: "VirtualBox"}},
			{"0x1b36", guest{kind: "kvm"}}, {"0x1af4", guest{kind: "kvm"}},
		})
	}
	g.lookAtKernel(s)
	g.lookAtContainer(s)
	if g.subtype != "" && g.kind == "physical" {
		g.kind = "virtual"
	}
	if slices.Contains([]string{"qemu", "kvm", "xen"}, g.kind) && s.has("dmidecode") {
		g.nameCloud(s)
	}

	grains := value.DictOf("virtual", g.kind)
	if g.subtype != "" {
		grains.Set("virtual_subtype", g.subtype)
	}
	if g.kind == "xen" {
		grains.Update(xenHypervisor(s))
	}
	return grains, nil
}

func (g *guest) askTools(ctx context.Context, s *system) (answered bool) {
	if s.has("virt-what") {
		output, ok := s.run(ctx, "virt-what")
		if ok {
			g.readVirtWhat(output)
		}
		return ok
	}
	if output, ok := s.run(ctx, "systemd-detect-virt"); ok && g.readDetectVirt(output) {
		return true
	}
	if s.has("dmidecode") {
		g.readDMI(s)
		return true
	}
	return false
}

func (g *guest) readDetectVirt(output string) bool {
	switch output {
	case "qemu", "kvm", "oracle", "xen", "bochs", "chroot", "uml", "systemd-nspawn":
		g.kind = output
		return true
	}
	return g.learn(output, []sign{
		{"vmware", guest{kind: "VMware"}}, {"microsoft", guest{kind: "VirtualPC"}},
		{"lxc", guest{"container", "LXC"}}, {"podman", guest{"container", "Podman"}},
		{"docker", guest{"container", "Docker"}}, {"amazon", guest{"Nitro", "Amazon EC2"}},
	})
}

func (g *guest) readVirtWhat(output string) {
	for fact := range strings.FieldsSeq(output) {
		if slices.Contains([]string{"kvm", "qemu", "uml", "xen"}, fact) {
			g.kind = fact
			return
		}
		if g.learn(fact, []sign{
			{"lxc", guest{"container", "LXC"}}, {"docker", guest{"container", "Docker"}},
			{"vmware", guest{kind: "VMware"}}, {"parallels", guest{kind: "Parallels"}},
			{"nutanix", guest{"kvm", "Nutanix AHV"}}, {"hyperv", guest{kind: "HyperV"}},
			{"ibm_power-kvm", guest{kind: "kvm"}},
			{"ibm_power-lpar_shared", guest{"LPAR", "shared"}}, {"ibm_power-lpar_dedicated", guest{"LPAR", "dedicated"}},
		}) {
			return
		}
	}
}

// readDMI reads from sysfs what dmidecode would print.
func (g *guest) readDMI(s *system) {
	evidence := s.read(dmiDir+"sys_vendor") + "/" + s.read(dmiDir+"product_name") + "/" + s.read(dmiDir+"bios_vendor")
	g.learn(evidence, []sign{
		{"BHYVE", guest{kind: "bhyve"}}, {"oVirt/", guest{"kvm", "ovirt"}}, {"RHEV Hypervisor", guest{"kvm", "rhev"}},
		{"VirtualBox", guest{kind: "VirtualBox"}}, {"VMware", guest{kind: "VMware"}},
		{"Microsoft Corporation/Virtual Machine", guest{kind: "VirtualPC"}}, {"Parallels Software", guest{kind: "Parallels"}},
		{"Google/", guest{kind: "kvm"}}, {"Nutanix/AHV", guest{"kvm", "Nutanix AHV"}},
		{"SeaBIOS", guest{kind: "kvm"}}, {"QEMU", guest{kind: "kvm"}}, {"Bochs", guest{kind: "kvm"}},
	})
}

func (g *guest) lookAtKernel(s *system) {
	ours, ourErr := os.Stat(s.root + "/")
	inits, initErr := os.Stat(s.root + "/proc/1/root/.")
	if ourErr == nil && initErr == nil && !os.SameFile(ours, inits) {
		g.subtype = "chroot"
	}
	if s.exists("/proc/vz/version") {
		g.kind = "openvzhn"
	} else if s.exists("/proc/vz/veinfo") {
		g.kind = "openvzve"
	}
	g.learn(s.read("/proc/self/status"), []sign{{"\nenvID:\t0\n", guest{kind: "openvzhn"}}, {"\nenvID:", guest{kind: "openvzve"}}})
	if domain := xenDomain(s); domain != "" {
		*g = guest{"xen", domain}
	}
	g.learn(s.read("/proc/cpuinfo"), []sign{{"QEMU Virtual CPU", guest{kind: "kvm"}}})
	g.learn(s.read(dmiDir+"product_name"), []sign{
		{"VirtualBox", guest{kind: "VirtualBox"}}, {"RHEV Hypervisor", guest{"kvm", "rhev"}},
		{"oVirt Node", guest{"kvm", "ovirt"}}, {"Google", guest{kind: "gce"}}, {"BHYVE", guest{kind: "bhyve"}},
	})
}

func (g *guest) lookAtContainer(s *system) {
	lxc, docker := guest{"container", "LXC"}, guest{"container", "Docker"}
	g.learn(s.read("/proc/1/cgroup"), []sign{
		{":/lxc/", lxc}, {":/kubepods/", guest{subtype: "kubernetes"}}, {":/libpod_parent/", guest{subtype: "libpod"}},
		{":/system.slice/docker", docker}, {":/docker/", docker}, {":/docker-ce/", docker},
	})
	g.learn(s.read("/proc/1/environ"), []sign{{"container=lxc", lxc}})
}

func (g *guest) nameCloud(s *system) {
	maker, product := s.read(dmiDir+"sys_vendor"), s.read(dmiDir+"product_name")
	switch {
	case maker == "Amazon EC2":
		if g.kind != "xen" {
			g.kind = "Nitro"
		}
		g.subtype = "Amazon EC2 (" + product + ")"
	case strings.Contains(s.read(dmiDir+"product_version"), ".amazon"):
		g.subtype = "Amazon EC2"
	case maker == "Nutanix" && product == "AHV":
		g.subtype = "Nutanix AHV"
	}
}

func xenDomain(s *system) string {
	if !s.exists("/proc/sys/xen") && !s.exists("/sys/bus/xen") && !s.exists("/proc/xen") {
		return ""
	}
	capabilities, readable := s.lookup("/proc/xen/capabilities")
	switch {
	case s.exists("/proc/xen/xsd_kva"):
		return "Xen Dom0"
	case s.read(dmiDir+"product_name") == "HVM domU":
		return "Xen HVM DomU"
	case strings.Contains(capabilities, "control_d"):
		return "Xen Dom0"
	case readable, s.exists("/sys/bus/xen/drivers/xenconsole"), s.read("/sys/hypervisor/type") == "xen":
		return "Xen PV DomU"
	}
	return ""
}

func xenHypervisor(s *system) *value.Dict {
	grains := value.NewDict()
	if major, ok := s.lookup("/sys/hypervisor/version/major"); ok {
		minor, extra := s.read("/sys/hypervisor/version/minor"), s.read("/sys/hypervisor/version/extra")
		grains.Set("virtual_hv_version", major+"."+minor+extra)
		grains.Set("virtual_hv_version_info", []string{major, minor, extra})
	}
	if features, ok := s.lookup("/sys/hypervisor/properties/features"); ok {
		bits, _ := strconv.ParseUint(features, 16, 64)
		var enabled []string
		for bit, name := range []string{
			"writable_page_tables", "writable_descriptor_tables", "auto_translated_physmap", "supervisor_mode_kernel",
			"pae_pgdir_above_4gb", "mmu_pt_update_preserve_ad", "", "gnttab_map_avail_bits", "hvm_callback_vector",
			"hvm_safe_pvclock", "hvm_pirqs", "dom0", "grant_map_identity", "memory_op_vnode_supported", "ARM_SMCCC_supported",
		} {
			if name != "" && bits&(1<<bit) != 0 {
				enabled = append(enabled, name)
			}
		}
		grains.Set("virtual_hv_features", features)
		grains.Set("virtual_hv_features_list", enabled)
	}
	return grains
}
