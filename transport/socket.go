package transport

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"time"
)

const (
	connectTimeout = 10 * time.Second

	// Either of keepalive and heartbeats finds a dead link within a minute. Only heartbeats see through a proxy.
	keepAliveIdle     = 25 * time.Second
	keepAliveInterval = 10 * time.Second
	keepAliveCount    = 3
	heartbeatInterval = 15 * time.Second
	// heartbeatMisses is how many intervals a ping may go unanswered.
	heartbeatMisses = 2
)

// socket is one ZeroMQ connection, on either back end. It never reconnects: after an error, close it and dial again.
// One goroutine at a time may use it.
type socket interface {
	send(ctx context.Context, payload []byte) error
	// receive returns the frames of the next message, including those that came before the connection broke.
	receive(ctx context.Context) ([][]byte, error)
	// broken reports, without waiting, whether the peer is known to have gone.
	broken() bool
	close()
}

// socketSpec says what openSocket is to connect.
type socketSpec struct {
	remote netip.AddrPort
	local  netip.AddrPort // not valid if the system may choose
	// topics makes it a SUB socket. Without any it is a REQ socket.
	topics    []string
	heartbeat time.Duration // 0 for none
	keepAlive net.KeepAliveConfig
	maxSize   int
}

// dial connects to the first of the master's addresses that answers. It looks the name up each time.
func (o *settings) dial(ctx context.Context, port, sourcePort int, spec socketSpec) (socket, error) {
	addresses, err := o.lookUp(ctx, o.master)
	if err != nil {
		return nil, err
	}
	spec.keepAlive, spec.maxSize = o.keepAlive, o.maxMessageSize
	var first error
	for _, address := range addresses {
		spec.remote = netip.AddrPortFrom(address, uint16(port))
		sock, err := o.dialAddress(ctx, sourcePort, spec)
		if err == nil {
			return sock, nil
		}
		if first == nil {
			first = fmt.Errorf("cannot connect to %s: %w", spec.remote, err)
		}
	}
	return nil, first
}

func (o *settings) dialAddress(ctx context.Context, sourcePort int, spec socketSpec) (socket, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if o.sourceInterface != "" || o.sourceAddress != "" || sourcePort != 0 {
		source, err := o.sourceFor(ctx, spec.remote.Addr())
		if err != nil {
			return nil, err
		}
		spec.local = netip.AddrPortFrom(source, uint16(sourcePort))
	}
	return openSocket(ctx, spec)
}

func (o *settings) lookUp(ctx context.Context, name string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{literal.Unmap()}, nil
	}
	network := "ip"
	if o.ipv4Only {
		network = "ip4"
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, network, name)
	for i, address := range addresses {
		addresses[i] = address.Unmap()
	}
	return addresses, err
}

// sourceFor picks the configured local address that is of remote's family.
func (o *settings) sourceFor(ctx context.Context, remote netip.Addr) (netip.Addr, error) {
	candidates := []netip.Addr{netip.IPv4Unspecified(), netip.IPv6Unspecified()}
	var err error
	if o.sourceInterface != "" {
		candidates, err = interfaceAddresses(o.sourceInterface)
	} else if o.sourceAddress != "" {
		candidates, err = o.lookUp(ctx, o.sourceAddress)
	}
	if err != nil {
		return netip.Addr{}, err
	}
	for _, candidate := range candidates {
		if candidate.Is4() == remote.Is4() {
			return candidate, nil
		}
	}
	return netip.Addr{}, errors.New("the source address or interface has no address of that family")
}

func interfaceAddresses(name string) ([]netip.Addr, error) {
	device, err := net.InterfaceByName(name)
	if err != nil {
		return nil, fmt.Errorf("source_interface_name %s: %w", name, err)
	}
	networks, err := device.Addrs()
	var addresses []netip.Addr
	for _, network := range networks {
		if prefix, err := netip.ParsePrefix(network.String()); err == nil && !prefix.Addr().IsLinkLocalUnicast() {
			addresses = append(addresses, prefix.Addr())
		}
	}
	return addresses, err
}

// retryDelay is the wait before the next attempt to reach a master that has been away for so long: about a second
// in the first minutes, and up to 15 s later on. It is random, so that a fleet does not come back in step.
func retryDelay(away time.Duration) time.Duration {
	ceiling := min(max(away/60, 1500*time.Millisecond), 15*time.Second)
	if away < time.Second {
		ceiling = 500 * time.Millisecond
	}
	return ceiling/3 + rand.N(ceiling*2/3)
}
