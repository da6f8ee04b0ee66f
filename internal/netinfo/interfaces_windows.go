package netinfo

import (
	"errors"
	"net"
	"net/netip"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Adapter is an interface with what only Windows says of it.
type Adapter struct {
	Interface
	Description          string
	Index4, Index6, MTU  int
	Gateways             []netip.Addr
	Loopback, DHCP, WINS bool
}

// Interfaces lists the interfaces that are up, in the system's order.
func Interfaces() ([]Interface, error) {
	adapters, err := Adapters()
	var interfaces []Interface
	for _, adapter := range adapters {
		if adapter.Up {
			interfaces = append(interfaces, adapter.Interface)
		}
	}
	return interfaces, err
}

// Adapters lists all interfaces that have IP enabled.
func Adapters() ([]Adapter, error) {
	const flags = windows.GAA_FLAG_INCLUDE_GATEWAYS | windows.GAA_FLAG_INCLUDE_WINS_INFO | windows.GAA_FLAG_SKIP_DNS_SERVER
	for size := uint32(16 << 10); ; {
		buffer := make([]byte, size)
		first := (*windows.IpAdapterAddresses)(unsafe.Pointer(&buffer[0]))
		switch err := windows.GetAdaptersAddresses(windows.AF_UNSPEC, flags, 0, first, &size); {
		case errors.Is(err, windows.ERROR_BUFFER_OVERFLOW) && int(size) > len(buffer):
			continue
		case errors.Is(err, windows.ERROR_NO_DATA):
			return nil, nil
		case err != nil:
			return nil, err
		}
		var adapters []Adapter
		for raw := first; raw != nil; raw = raw.Next {
			adapters = append(adapters, readAdapter(raw))
		}
		return adapters, nil
	}
}

func readAdapter(raw *windows.IpAdapterAddresses) Adapter {
	const dhcpEnabled = 4
	a := Adapter{
		Interface:   Interface{Name: windows.UTF16PtrToString(raw.FriendlyName), Up: raw.OperStatus == windows.IfOperStatusUp},
		Description: windows.UTF16PtrToString(raw.Description),
		Index4:      int(raw.IfIndex), Index6: int(raw.Ipv6IfIndex), MTU: int(int32(raw.Mtu)),
		Loopback: raw.IfType == windows.IF_TYPE_SOFTWARE_LOOPBACK, DHCP: raw.Flags&dhcpEnabled != 0, WINS: raw.FirstWinsServerAddress != nil,
	}
	a.HWAddr = ":::::" // as Salt writes an address of no bytes
	if raw.PhysicalAddressLength >= 6 {
		a.HWAddr = strings.ToUpper(net.HardwareAddr(raw.PhysicalAddress[:6]).String())
	}
	for unicast := raw.FirstUnicastAddress; unicast != nil; unicast = unicast.Next {
		if addr, ok := netip.AddrFromSlice(unicast.Address.IP()); ok {
			bits := min(int(unicast.OnLinkPrefixLength), addr.BitLen())
			a.Addrs = append(a.Addrs, Addr{Prefix: netip.PrefixFrom(addr, bits), Label: a.Name})
		}
	}
	for gateway := raw.FirstGatewayAddress; gateway != nil; gateway = gateway.Next {
		if addr, ok := netip.AddrFromSlice(gateway.Address.IP()); ok {
			a.Gateways = append(a.Gateways, addr)
		}
	}
	return a
}
