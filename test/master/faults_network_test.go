//go:build linux

package master_test

import (
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pinch/internal/testenv"
	"pinch/test/internal/lab"
)

// alongside starts subtests that mostly wait. t.Parallel would have each hold one of the few slots meanwhile.
func alongside(t *testing.T, master *lab.Master, tests map[string]func(*testing.T, *lab.Master)) (wait func()) {
	var all sync.WaitGroup
	for name, test := range tests {
		all.Go(func() { t.Run(name, func(t *testing.T) { test(t, master) }) })
	}
	return all.Wait
}

// startNetworkFaults gives each test loopback addresses of its own.
func startNetworkFaults(t *testing.T, master *lab.Master) (wait func()) {
	return alongside(t, master, map[string]func(*testing.T, *lab.Master){
		"silent firewall":     testSilentFirewall,
		"master moves":        testMasterMoves,
		"source_ip":           testSourceIP,
		"IPv6":                testIPv6,
		"unresolved own name": testUnresolvedOwnName,
	})
}

// launchApart gives the daemon mounts and a host name of its own, which a shell script sets up in the minion's root.
func (m *minion) launchApart(script string) {
	testenv.NeedRoot(m.t)
	// Where nscd runs, the C library would ask it, and not read the files that the script puts in place.
	script = "[ ! -d /run/nscd ] || mount -t tmpfs none /run/nscd\n" + script + "\nexec \"$@\""
	args := append([]string{"--mount", "--uts", "sh", "-ec", script, "sh"}, m.Command("salt-minion", "-l", "info").Args...)
	cmd := exec.Command("unshare", args...)
	cmd.Dir = m.Root
	m.Process = lab.Spawn(m.t, cmd, m.Path("console.log"))
}

func (m *minion) awaitStart() {
	m.t.Helper()
	m.Master.WaitForEvent(m.t, "salt/minion/"+m.ID+"/start")
}

// expectRecovery has a job end while the links are dead, and waits for the daemon to notice by itself.
func (m *minion) expectRecovery(cutOff func()) {
	job := m.startHeld("job")
	cutOff()
	cut := time.Now()
	job.release()
	m.AwaitLog("Lost the connection to the master")
	m.t.Logf("noticed after %s", time.Since(cut).Round(time.Second))
	m.AwaitLog("Reconnected to the master")
	m.Master.AwaitMinion(m.t, m.ID)
	m.ExpectEnd(job.jid, 0, "finished")
	m.Expect("back", "cmd.run", "echo back")
	job.expectOnce()
}

func testSilentFirewall(t *testing.T, master *lab.Master) {
	firewall := master.Relay(t, "127.0.0.2")
	startMinion(t, master, "firewalled", lab.Config{"master": "127.0.0.2"}).expectRecovery(firewall.DropConnections)
}

func testMasterMoves(t *testing.T, master *lab.Master) {
	from, to := master.Relay(t, "127.0.0.3"), master.Relay(t, "127.0.0.4")
	m := newMinion(t, master, "follower", lab.Config{"master": "master.test"})
	lab.WriteFile(t, m.Path("nsswitch.conf"), "passwd: files\ngroup: files\nhosts: files\n")
	lab.WriteFile(t, m.Path("hosts"), "127.0.0.1 localhost follower.test\n127.0.0.3 master.test\n")
	lab.WriteFile(t, m.Path("resolv.conf"), "nameserver 127.0.0.3\n")
	m.launchApart(ownResolver + "hostname follower.test")
	m.awaitStart()
	m.expectRecovery(func() {
		from.Vanish()
		lab.WriteFile(t, m.Path("hosts"), "127.0.0.1 localhost follower.test\n127.0.0.4 master.test # moved\n")
	})
	if len(to.Sources()) == 0 {
		t.Error("nothing went to the new address")
	}
}

const ownResolver = `for name in hosts nsswitch.conf resolv.conf; do mount --bind $name /etc/$name; done
`

func testSourceIP(t *testing.T, master *lab.Master) {
	relay := master.Relay(t, "127.0.0.5")
	m := startMinion(t, master, "bound", lab.Config{"master": "127.0.0.5", "source_ip": "127.0.0.6"})
	m.Expect("from a worker", "cmd.run", "echo from a worker")
	if sources := relay.Sources(); !slices.Equal(sources, []string{"127.0.0.6"}) {
		t.Errorf("connections came from %v", sources)
	}
}

func testIPv6(t *testing.T, master *lab.Master) {
	probe, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skipf("this machine has no IPv6: %v", err)
	}
	probe.Close()
	master.Relay(t, "::1")
	startMinion(t, master, "six", lab.Config{"master": "::1", "ipv6": true}).Expect("six", "cmd.run", "echo six")
}

// testUnresolvedOwnName has a name server that never answers, and a resolver that would wait for it for 300 s.
func testUnresolvedOwnName(t *testing.T, master *lab.Master) {
	testenv.NeedRoot(t)
	address, asked := startSilentNameServer(t)
	m := newMinion(t, master, "nameless", lab.Config{"enable_fqdns_grains": true})
	lab.WriteFile(t, m.Path("nsswitch.conf"), "passwd: files\ngroup: files\nhosts: files dns\n")
	lab.WriteFile(t, m.Path("hosts"), "127.0.0.1 localhost\n")
	lab.WriteFile(t, m.Path("resolv.conf"), "nameserver "+address+"\nsearch example.test\noptions timeout:30 attempts:5\n")
	m.launchApart(ownResolver + "hostname nameless")
	m.awaitStart()
	m.Expect(lab.Config{"fqdn": "nameless", "fqdn_ip4": []string{}, "fqdns": []string{}}, "grains.item", "fqdn", "fqdn_ip4", "fqdns")
	m.Expect("works", "cmd.run", "echo works")
	if !asked.Load() {
		t.Error("the name server was not asked for the host's name")
	}
}

func startSilentNameServer(t *testing.T) (address string, askedForOwnName *atomic.Bool) {
	// The port is fixed, so the address is what keeps test runs apart.
	unique := lab.FreePort(t)
	ip := net.IPv4(127, 53, byte(unique>>8), byte(unique))
	server, err := net.ListenUDP("udp", &net.UDPAddr{IP: ip, Port: 53})
	must(t, err)
	t.Cleanup(func() { server.Close() })
	askedForOwnName = new(atomic.Bool)
	go func() {
		for query := make([]byte, 512); ; {
			n, err := server.Read(query)
			if err != nil {
				return
			}
			if strings.Contains(string(query[:n]), "nameless") {
				askedForOwnName.Store(true)
			}
		}
	}()
	return ip.String(), askedForOwnName
}
