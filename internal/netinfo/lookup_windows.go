package netinfo

import (
	"context"
	"net"
	"os"
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/poll"
	"pinch/internal/wininfo"
)

// lookupAddr keeps the deadline itself, since Go's resolver does not interrupt this query on Windows.
func lookupAddr(ctx context.Context, addr string) []string {
	names, _ := poll.Within(ctx, func() ([]string, error) { return net.DefaultResolver.LookupAddr(ctx, addr) })
	return names
}

// canonicalName knows only this host's name. It asks no name server if the host has a DNS suffix, as in a domain.
func canonicalName(ctx context.Context, name string) string {
	if hostname, _ := os.Hostname(); !strings.EqualFold(name, hostname) {
		return ""
	}
	if full := wininfo.ComputerName(windows.ComputerNamePhysicalDnsFullyQualified); strings.HasPrefix(full, name+".") {
		return full
	}
	canonical, _ := poll.Within(ctx, func() (string, error) {
		wide, err := windows.UTF16PtrFromString(name)
		if err != nil {
			return "", err
		}
		var found *windows.AddrinfoW
		if err := windows.GetAddrInfoW(wide, nil, &windows.AddrinfoW{Flags: windows.AI_CANONNAME, Socktype: windows.SOCK_STREAM}, &found); err != nil {
			return "", err
		}
		defer windows.FreeAddrInfoW(found)
		return windows.UTF16PtrToString(found.Canonname), nil
	})
	return canonical
}
