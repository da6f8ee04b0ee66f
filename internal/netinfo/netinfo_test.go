package netinfo

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"testing"
)

func TestInterfacesAgreeWithPackageNet(t *testing.T) {
	interfaces, err := Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(interfaces, func(iface Interface) bool {
		return slices.Contains(Addresses([]Interface{iface}, IPv4, true), "127.0.0.1")
	})
	if i < 0 {
		t.Fatal("no interface has 127.0.0.1")
	}
	if loopback, err := net.InterfaceByName(interfaces[i].Name); err != nil || loopback.Flags&net.FlagLoopback == 0 || !interfaces[i].Up {
		t.Errorf("%+v is not the loopback interface: %v", interfaces[i], err)
	}
}

func TestAddresses(t *testing.T) {
	var iface Interface
	for _, text := range []string{"10.0.0.10/8", "127.0.0.1/8", "fd00::1/64", "10.0.0.9/8", "10.0.0.9/24"} {
		iface.Addrs = append(iface.Addrs, Addr{Prefix: netip.MustParsePrefix(text)})
	}
	if got, want := Addresses([]Interface{iface}, IPv4, false), []string{"10.0.0.9", "10.0.0.10"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLookupsEndWhenTheNameServerIsSilent(t *testing.T) {
	// It is not put back, since a lookup that was given up on still reads it.
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		conn, _ := net.Pipe() // whose other end nobody reads
		return conn, nil
	}}
	if got := FQDN(t.Context(), "unknown.test"); got != "unknown.test" {
		t.Errorf("got %s", got)
	}
}
