package networkmod

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/netinfo"
	"pinch/internal/procfs"
	"pinch/internal/value"
)

// checkHost refuses text that is neither an address nor a name, and so anything that a program would take for an option.
func checkHost(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789.-_"
	if _, err := netip.ParseAddr(name); err != nil && (name == "" || name[0] == '-' || strings.Trim(strings.ToLower(name), allowed) != "") {
		return module.Invalidf("%s is not a host name or an address", value.Repr(value.Str(name)))
	}
	return nil
}

type hostArgs struct {
	Host string `salt:"host"`
}

type pingArgs struct {
	hostArgs
	Timeout       value.Value `salt:"timeout,default=False"`
	ReturnBoolean bool        `salt:"return_boolean,default=False"`
}

// ping sends four pings to a host, and returns what the program printed or only whether it succeeded.
func ping(ctx context.Context, env *module.Env, a pingArgs) (value.Value, error) {
	if err := checkHost(a.Host); err != nil {
		return nil, err
	}
	argv := []string{"ping"}
	if value.Truth(a.Timeout) {
		argv = append(argv, "-W", value.String(a.Timeout))
	}
	argv = append(argv, "-c", "4", a.Host)
	if !a.ReturnBoolean {
		return env.Call(ctx, "cmd.run", argv)
	}
	code, err := env.Call(ctx, "cmd.retcode", argv)
	return value.Bool(!value.Truth(code)), err
}

// dig returns what the dig program says about a name.
func dig(ctx context.Context, env *module.Env, a hostArgs) (value.Value, error) {
	if err := checkHost(a.Host); err != nil {
		return nil, err
	}
	return env.Call(ctx, "cmd.run", []string{"dig", a.Host})
}

// traceroute returns the hops on the way to a host, each with its round-trip times in milliseconds.
func traceroute(ctx context.Context, _ *module.Env, a hostArgs) (value.Value, error) {
	if err := checkHost(a.Host); err != nil {
		return nil, err
	}
	out, err := host.RunTool(ctx, host.Command{Argv: []string{"traceroute", a.Host}, Timeout: 2 * time.Minute})
	hops := value.NewList()
	for _, row := range procfs.Split(out.Stdout) {
		if row.Int(0) > 0 {
			hops.Append(describeHop(row))
		}
	}
	return hops, err
}

func describeHop(row procfs.Row) *value.Dict {
	hop := value.DictOf("count", row.Int(0), "hostname", "*")
	times := 0
	for i, word := range row {
		if strings.HasPrefix(word, "(") && !hop.Has("ip") {
			hop.Update(value.DictOf("hostname", row.Word(i-1), "ip", strings.Trim(word, "()")))
		} else if ms, err := strconv.ParseFloat(word, 64); err == nil && row.Word(i+1) == "ms" {
			times++
			hop.Set("ms"+strconv.Itoa(times), ms)
		}
	}
	return hop
}

type connectArgs struct {
	hostArgs
	Port    string         `salt:"port,default=None"`
	_       module.Ignored `salt:"**kwargs"`
	Proto   string         `salt:"proto,default=tcp"`
	Timeout float64        `salt:"timeout,default=5"`
	Family  string         `salt:"family,default=None"`
}

// connect reports whether a TCP port accepts a connection, or with proto=udp whether a port answers a datagram.
func connect(ctx context.Context, _ *module.Env, a connectArgs) (value.Value, error) {
	answer := func(result bool, format string, args ...any) (value.Value, error) {
		return value.DictOf("result", result, "comment", fmt.Sprintf(format, args...)), nil
	}
	switch {
	case a.Host == "":
		return answer(false, "Required argument, host, is missing.")
	case a.Port == "" || a.Port == "0":
		return answer(false, "Required argument, port, is missing.")
	case a.Proto != "udp":
		a.Proto = "tcp"
	}
	network := "ip"
	if a.Family == "ipv4" || a.Family == "ipv6" {
		network += a.Family[3:]
	}
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, network, a.Host)
	if err != nil {
		return answer(false, "Unable to resolve host %s on %s port %s", a.Host, a.Proto, a.Port)
	}
	addr := addrs[0].Unmap().String()
	if a.reach(ctx, addr) != nil {
		return answer(false, "Unable to connect to %s (%s) on %s port %s", a.Host, addr, a.Proto, a.Port)
	}
	return answer(true, "Successfully connected to %s (%s) on %s port %s", a.Host, addr, a.Proto, a.Port)
}

func (a connectArgs) reach(ctx context.Context, addr string) error {
	var dialer net.Dialer
	if a.Timeout > 0 {
		dialer.Deadline = time.Now().Add(time.Duration(a.Timeout * float64(time.Second)))
	}
	conn, err := dialer.DialContext(ctx, a.Proto, net.JoinHostPort(addr, a.Port))
	if err != nil {
		return err
	}
	defer conn.Close()
	if a.Proto == "tcp" {
		return nil
	}
	_ = conn.SetDeadline(dialer.Deadline)
	if _, err = conn.Write([]byte("ping\n")); err == nil {
		_, err = conn.Read(make([]byte, 255))
	}
	return err
}

type wolArgs struct {
	MAC       string `salt:"mac"`
	Broadcast string `salt:"bcast,default=255.255.255.255"`
	Port      int    `salt:"destport,default=9"`
}

// wol sends the Wake-on-LAN packet for a hardware address.
func wol(ctx context.Context, _ *module.Env, a wolArgs) (value.Value, error) {
	mac, ok := netinfo.ParseMAC(a.MAC)
	if !ok {
		return nil, module.Errorf("Invalid MAC address")
	}
	conn, err := new(net.Dialer).DialContext(ctx, "udp4", net.JoinHostPort(a.Broadcast, strconv.Itoa(a.Port)))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	_, err = conn.Write(slices.Concat(bytes.Repeat([]byte{0xff}, 6), bytes.Repeat(mac, 16)))
	return value.True, err
}
