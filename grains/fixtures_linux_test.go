package grains

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"pinch/internal/config"
	"pinch/internal/json"
	"pinch/internal/value"
)

func rootWith(t *testing.T, files []txtar.File) *system {
	t.Helper()
	root := t.TempDir()
	for _, file := range files {
		path := filepath.Join(root, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if strings.HasPrefix(file.Name, "proc/device-tree/") {
			file.Data = []byte(strings.TrimSpace(string(file.Data)) + "\x00")
		}
		if err := os.WriteFile(path, file.Data, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return newSystem(root, config.FromDict(value.NewDict()), slog.New(slog.DiscardHandler))
}

// The last file of each fixture holds what Salt finds in the others. test/grains writes and checks it.
func TestFixtures(t *testing.T) {
	groups := map[string][]collector{
		"os": {{"os", distribution}},
		"machine": {
			{"init", initSystem}, {"systemd", systemd}, {"cpu", cpu}, {"memory", memory}, {"gpu", gpus},
			{"firmware", firmware}, {"virtual", virtual}, {"dns", resolver},
		},
	}
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			fixture, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			last := len(fixture.Files) - 1
			found, err := rootWith(t, fixture.Files[:last]).collect(t.Context(), groups[strings.TrimSpace(string(fixture.Comment))])
			if err != nil {
				t.Fatal(err)
			}
			for _, name := range []string{"osarch", "ps", "efi", "efi-secure-boot", "transactional"} {
				found.Delete(name)
			}
			got, _ := json.Dump(found, json.Options{SortKeys: true})
			if want := strings.TrimSpace(string(fixture.Files[last].Data)); got != want {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		})
	}
}

func TestStorage(t *testing.T) {
	s := rootWith(t, txtar.Parse([]byte(`
-- sys/block/sda/queue/rotational --
1
-- sys/block/nvme0n1/queue/rotational --
0
-- proc/mdstat --
Personalities : [raid1]
md1 : active raid1 sdb2[1] sda2[0]
md0 : active raid1 sdb1[1] sda1[0]
unused devices: <none>
-- bin/lvm --
#!/bin/sh
case $1 in vgs) printf '  data\n  spare\n';; lvs) printf '  data  home\n  data  root\n';; esac
`)).Files)
	found, _ := s.collect(t.Context(), []collector{{"disk", disks}, {"lvm", volumeGroups}})
	const want = `{'disks': ['sda'], 'ssds': ['nvme0n1'], 'fibre_channel_host': False, 'mdadm': ['md0', 'md1'], ` +
		`'lvm': {'data': ['home', 'root'], 'spare': []}}`
	if got := value.Repr(found); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestGateways(t *testing.T) {
	const zero6 = "00000000000000000000000000000000"
	for _, test := range []struct{ got, want value.Value }{
		{gateway4("eth0 0002A8C0 00000000 0001 0 0 0 00FFFFFF\n"), value.False},
		{gateway4("ppp0 00000000 00000000 0001 0 0 0 00000000\n"), value.True},
		{gateway4("eth0 00000000 0A00000A 0003 0 0 0 00000000\n"), value.Str("10.0.0.10")},
		{gateway6(zero6 + " 00 " + zero6 + " 00 " + zero6 + " ffffffff 1 0 00200200 lo\n"), value.False},
		{gateway6(zero6 + " 00 " + zero6 + " 00 fe800000000000000000000000000001 400 1 0 00000003 eth0\n"), value.Str("fe80::1")},
	} {
		if test.got != test.want {
			t.Errorf("got %v, want %v", test.got, test.want)
		}
	}
}
