package netinfo

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// record is one entry of a netlink dump: its fixed header, and its attributes by type.
type record struct {
	header []byte
	attrs  map[uint16][]byte
}

func (r record) text(attr uint16) string { return unix.ByteSliceToString(r.attrs[attr]) }

func (r record) number(attr uint16) uint32 {
	if data := r.attrs[attr]; len(data) >= 4 {
		return binary.NativeEndian.Uint32(data)
	}
	return 0
}

func (r record) addr(attr uint16) netip.Addr {
	addr, _ := netip.AddrFromSlice(r.attrs[attr])
	return addr
}

// index is at the same place in the headers of links and of addresses.
func (r record) index() uint32 { return binary.NativeEndian.Uint32(r.header[4:]) }

// dump asks the kernel once for a whole table. Package net would ask again for each interface.
func dump(request int, reply uint16, headerSize int) ([]record, error) {
	data, err := syscall.NetlinkRIB(request, syscall.AF_UNSPEC)
	if err != nil {
		return nil, fmt.Errorf("cannot list the network interfaces: %w", err)
	}
	messages, err := syscall.ParseNetlinkMessage(data)
	if err != nil {
		return nil, fmt.Errorf("cannot list the network interfaces: %w", err)
	}
	var records []record
	for _, message := range messages {
		if message.Header.Type != reply || len(message.Data) < headerSize {
			continue
		}
		attrs, err := syscall.ParseNetlinkRouteAttr(&message)
		if err != nil {
			return nil, fmt.Errorf("cannot list the network interfaces: %w", err)
		}
		r := record{message.Data[:headerSize], map[uint16][]byte{}}
		for _, attr := range attrs {
			r.attrs[attr.Attr.Type] = attr.Value
		}
		records = append(records, r)
	}
	return records, nil
}

// Interfaces lists the interfaces in the kernel's order.
func Interfaces() ([]Interface, error) {
	links, err := dump(unix.RTM_GETLINK, unix.RTM_NEWLINK, unix.SizeofIfInfomsg)
	if err != nil {
		return nil, err
	}
	addrs, err := dump(unix.RTM_GETADDR, unix.RTM_NEWADDR, unix.SizeofIfAddrmsg)
	if err != nil {
		return nil, err
	}
	interfaces := make([]Interface, len(links))
	byIndex := make(map[uint32]*Interface, len(links))
	for i, link := range links {
		up := binary.NativeEndian.Uint32(link.header[8:])&unix.IFF_UP != 0
		interfaces[i] = Interface{Name: link.text(unix.IFLA_IFNAME), Up: up, HWAddr: hardwareAddr(link)}
		byIndex[link.index()] = &interfaces[i]
	}
	for i, link := range links {
		interfaces[i].Parent = parentName(link, byIndex)
	}
	for _, r := range addrs {
		if iface := byIndex[r.index()]; iface != nil {
			if addr := addrOf(r, iface.Name); addr.Prefix.IsValid() {
				iface.Addrs = append(iface.Addrs, addr)
			}
		}
	}
	return interfaces, nil
}

func hardwareAddr(link record) string {
	switch binary.NativeEndian.Uint16(link.header[2:]) {
	case unix.ARPHRD_TUNNEL, unix.ARPHRD_TUNNEL6, unix.ARPHRD_SIT, unix.ARPHRD_IPGRE, unix.ARPHRD_IP6GRE:
		if end := link.addr(unix.IFLA_ADDRESS); end.IsValid() {
			return end.String()
		}
	}
	return net.HardwareAddr(link.attrs[unix.IFLA_ADDRESS]).String()
}

func parentName(link record, byIndex map[uint32]*Interface) string {
	if link.attrs[unix.IFLA_LINK] == nil {
		return ""
	}
	index := link.number(unix.IFLA_LINK)
	if index == 0 {
		return "NONE"
	}
	if parent := byIndex[index]; parent != nil && link.attrs[unix.IFLA_LINK_NETNSID] == nil {
		return parent.Name
	}
	return fmt.Sprintf("if%d", index)
}

func addrOf(r record, interfaceName string) Addr {
	length, flags, scope := r.header[1], r.header[2], r.header[3]
	// On a point-to-point link IFA_ADDRESS is the far end.
	ip := cmp.Or(r.addr(unix.IFA_LOCAL), r.addr(unix.IFA_ADDRESS))
	return Addr{
		Prefix:    netip.PrefixFrom(ip, int(length)),
		Broadcast: r.addr(unix.IFA_BROADCAST),
		Label:     cmp.Or(r.text(unix.IFA_LABEL), interfaceName),
		Scope:     scopeName(scope),
		Secondary: ip.Is4() && flags&unix.IFA_F_SECONDARY != 0,
	}
}

func scopeName(scope byte) string {
	switch scope {
	case unix.RT_SCOPE_UNIVERSE:
		return "global"
	case unix.RT_SCOPE_SITE:
		return "site"
	case unix.RT_SCOPE_LINK:
		return "link"
	case unix.RT_SCOPE_HOST:
		return "host"
	}
	return strconv.Itoa(int(scope))
}
