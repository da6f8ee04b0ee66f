//go:build !windows

package netinfo

import (
	"context"
	"net"
)

func lookupAddr(ctx context.Context, addr string) []string {
	names, _ := net.DefaultResolver.LookupAddr(ctx, addr)
	return names
}

func canonicalName(ctx context.Context, name string) string {
	// Through the C library, Go would ask only DNS for the canonical name, and pass over /etc/hosts.
	resolver := net.Resolver{PreferGo: true, Dial: net.DefaultResolver.Dial}
	canonical, _ := resolver.LookupCNAME(ctx, name)
	return canonical
}
