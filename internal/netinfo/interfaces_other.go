//go:build !linux && !windows

package netinfo

import (
	"net"
	"net/netip"
	"strings"
)

// Interfaces lists the interfaces in the system's order.
func Interfaces() ([]Interface, error) {
	found, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	interfaces := make([]Interface, len(found))
	for i, iface := range found {
		interfaces[i] = Interface{Name: iface.Name, Up: iface.Flags&net.FlagUp != 0, HWAddr: strings.ToUpper(iface.HardwareAddr.String())}
		addrs, err := iface.Addrs()
		if err != nil {
			return nil, err
		}
		for _, addr := range addrs {
			if prefix, err := netip.ParsePrefix(addr.String()); err == nil {
				interfaces[i].Addrs = append(interfaces[i].Addrs, Addr{Prefix: prefix, Label: iface.Name})
			}
		}
	}
	return interfaces, nil
}
