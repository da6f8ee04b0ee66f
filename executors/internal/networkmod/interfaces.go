package networkmod

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/netinfo"
	"pinch/internal/value"
)

// interfaces returns each network interface's state, hardware address and IP addresses.
func interfaces(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	all, err := netinfo.Interfaces()
	ret := value.NewDict()
	for _, iface := range all {
		ret.Set(iface.Name, describe(iface))
	}
	return ret, err
}

func describe(iface netinfo.Interface) *value.Dict {
	ret := value.DictOf("up", iface.Up)
	if iface.Parent != "" {
		ret.Set("parent", iface.Parent)
	}
	if iface.HWAddr != "" {
		ret.Set("hwaddr", iface.HWAddr)
	}
	for _, addr := range iface.Addrs {
		group, entry := describeAddr(addr)
		list, ok := ret.Get(group).(*value.List)
		if !ok {
			list = value.NewList()
			ret.Set(group, list)
		}
		list.Append(entry)
	}
	return ret
}

func describeAddr(addr netinfo.Addr) (group string, entry *value.Dict) {
	address := addr.Prefix.Addr()
	if address.Is6() {
		return "inet6", value.DictOf("address", address.String(), "prefixlen", strconv.Itoa(addr.Prefix.Bits()), "scope", addr.Scope)
	}
	entry = value.DictOf("address", address.String(), "netmask", netmask(addr.Prefix).String(), "broadcast", value.None, "label", addr.Label)
	if addr.Broadcast.IsValid() {
		entry.Set("broadcast", addr.Broadcast.String())
	}
	if addr.Secondary {
		entry.Set("type", "inet")
		return "secondary", entry
	}
	return "inet", entry
}

type ifaceArgs struct {
	Name string `salt:"iface"`
}

// field returns a part of an interface's description. For an unknown interface the answer is a message, as in Salt.
func (a ifaceArgs) field(key string) (value.Value, error) {
	all, err := netinfo.Interfaces()
	var names []string
	for _, iface := range all {
		if iface.Name != a.Name {
			names = append(names, iface.Name)
		} else if description := describe(iface); description.Has(key) {
			return description.Get(key), nil
		} else {
			return value.Str(""), nil
		}
	}
	return value.Str(fmt.Sprintf(`Interface "%s" not in available interfaces: "%s"`, a.Name, strings.Join(names, `", "`))), err
}

// hwAddr returns an interface's hardware address.
func hwAddr(_ context.Context, _ *module.Env, a ifaceArgs) (value.Value, error) {
	return a.field("hwaddr")
}

// interfaceAddrs returns an interface's IPv4 addresses, with their masks and labels.
func interfaceAddrs(_ context.Context, _ *module.Env, a ifaceArgs) (value.Value, error) {
	return a.field("inet")
}

// interfaceIP returns an interface's first IPv4 address.
func interfaceIP(_ context.Context, _ *module.Env, a ifaceArgs) (value.Value, error) {
	ret, err := a.field("inet")
	if addrs, ok := ret.(*value.List); ok {
		return addrs.Items[0].(*value.Dict).Get("address"), nil
	}
	return ret, err
}

// ifaceStartsWith returns the labels of the IPv4 addresses that start with some text, such as "10.0".
func ifaceStartsWith(_ context.Context, _ *module.Env, a cidrArgs) (value.Value, error) {
	all, err := netinfo.Interfaces()
	labels := value.NewList()
	for _, iface := range all {
		for _, addr := range iface.Addrs {
			if address := addr.Prefix.Addr(); address.Is4() && !addr.Secondary && strings.HasPrefix(address.String(), a.CIDR) {
				labels.Append(value.Str(addr.Label))
			}
		}
	}
	return labels, err
}
