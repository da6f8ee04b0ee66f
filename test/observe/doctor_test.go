//go:build linux

package observe_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pinch/crypto"
	"pinch/test/internal/lab"
	"pinch/test/internal/tools"
)

// verdicts holds a report's findings, each as "[host/]CHECK STATUS: MESSAGE ADVICE".
type verdicts struct {
	t     *testing.T
	lines []string
}

func doctor(t *testing.T, root string, args ...string) (output string, code int) {
	cmd := exec.Command(filepath.Join(tools.Pinch(t), "pinch"), append([]string{"doctor", "-c", filepath.Join(root, "etc")}, args...)...)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func examine(t *testing.T, root string, wantCode int, args ...string) verdicts {
	t.Helper()
	output, code := doctor(t, root, append([]string{"--out=json", "--timeout=120"}, args...)...)
	var report struct {
		Healthy bool
		Checks  []struct{ Check, Master, Status, Message, Advice string }
	}
	if err := json.Unmarshal([]byte(output), &report); err != nil || code != wantCode || report.Healthy != (code == 0) {
		t.Fatalf("exit code %d, %v:\n%s", code, err, output)
	}
	v := verdicts{t: t}
	for _, c := range report.Checks {
		if c.Master == "" {
			c.Check = "host/" + c.Check
		}
		if c.Status == "failed" && c.Advice == "" {
			t.Errorf("no advice for: %s", c.Message)
		}
		v.lines = append(v.lines, fmt.Sprintf("%s %s: %s %s", c.Check, c.Status, c.Message, c.Advice))
	}
	return v
}

// want takes "CHECK STATUS", each with an optional ": TEXT".
func (v verdicts) want(findings ...string) {
	v.t.Helper()
	for _, finding := range findings {
		head, text, _ := strings.Cut(finding, ": ")
		if !slices.ContainsFunc(v.lines, func(line string) bool { return strings.HasPrefix(line, head+":") && strings.Contains(line, text) }) {
			v.t.Errorf("no %q in:\n%s", finding, strings.Join(v.lines, "\n"))
		}
	}
}

// examineUntouched also checks that no file under root appears or changes.
func examineUntouched(t *testing.T, root string, wantCode int, args ...string) verdicts {
	t.Helper()
	snapshot := func() map[string]time.Time {
		times := map[string]time.Time{}
		must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				times[path] = info.ModTime()
			}
			return err
		}))
		return times
	}
	before := snapshot()
	v := examine(t, root, wantCode, args...)
	if after := snapshot(); !maps.Equal(before, after) {
		t.Errorf("the files were %v\nand are %v", before, after)
	}
	return v
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func makeKey(t *testing.T, root string) {
	_, err := crypto.MinionKey(t.Context(), filepath.Join(root, "pki"), 2048)
	must(t, err)
}

func testDoctor(t *testing.T, master *lab.Master) {
	p := master.NewPinch(t, "examined", nil)
	configure := func(text string) { lab.WriteFile(t, p.Path("etc/minion.d/extra.conf"), text) }
	examineUntouched(t, p.Root, 1).want("host/config ok: examined", "host/daemon failed: systemctl start", "host/disk ok", "host/spool ok",
		"name ok: 127.0.0.1", "request_port ok", "publish_port skipped", "key failed: no key pair", "fingerprint skipped", "link skipped")

	makeKey(t, p.Root)
	examineUntouched(t, p.Root, 1).want("key failed: salt-key -a examined")
	master.AcceptKey(t, p.ID)
	masterKey, err := crypto.ReadPublicKey(filepath.Join(master.Root, "pki", "master.pub"))
	must(t, err)
	finger, _ := masterKey.Fingerprint("sha256")
	examineUntouched(t, p.Root, 1).want("key ok", "fingerprint ok: "+finger, "protocol ok: version 3", "clock ok", "publish_port ok", "filtering ok")

	configure("master_finger: '00:11'")
	examine(t, p.Root, 1).want("fingerprint failed: salt-key -F master", "key skipped")
	configure("verify_master_pubkey_sign: true")
	examine(t, p.Root, 1).want("fingerprint failed: master_sign_pubkey")
	configure(fmt.Sprint("publish_port: ", lab.FreePort(t)))
	examine(t, p.Root, 1).want("key ok", "publish_port failed: 'publish_port'", "filtering skipped")

	configure("master_finger: '" + finger + "'\nzmq_filtering: true")
	p.Start()
	examine(t, p.Root, 0).want("host/daemon ok: takes jobs", "fingerprint ok: matches master_finger", "link ok")
	if text, code := doctor(t, p.Root); code != 0 || !strings.Contains(text, "\nMaster 127.0.0.1\n  ok ") || !strings.HasSuffix(text, "No check failed.\n") {
		t.Errorf("exit code %d:\n%s", code, text)
	}
	p.Expect("still here", "test.echo", "still here")

	configure(fmt.Sprintf("master: [127.0.0.1, '127.0.0.1:%d']", lab.FreePort(t)))
	examine(t, p.Root, 1).want("host/daemon failed: other masters", "request_port ok", "request_port failed", "link ok", "link skipped")
	configure("")

	must(t, p.Signal(syscall.SIGSTOP))
	lab.Eventually(t, "the daemon to stop", func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.PID()))
		return strings.Contains(string(stat), ") T ")
	})
	examine(t, p.Root, 1, "--timeout=0.3").want("host/daemon failed: does not answer")
	p.Kill()

	twin := master.NewPinch(t, p.ID, nil)
	makeKey(t, twin.Root)
	examine(t, twin.Root, 1).want("key failed: salt-key -d examined")
	lab.WriteFile(t, p.Path("pki/minion_master.pub"), twin.Read("pki/minion.pub"))
	examineUntouched(t, p.Root, 1).want("fingerprint failed: key has changed")
	must(t, os.Remove(p.Path("pki/minion.pem")))
	lab.WriteFile(t, p.Path("pki/minion.pem"), "garbage")
	examineUntouched(t, p.Root, 1).want("key failed: minion.pem")
}

// alone returns the root of a minion whose master is whatever has the port.
func alone(t *testing.T, port int, settings string) string {
	root := lab.TempDir(t)
	lab.WriteFile(t, filepath.Join(root, "etc", "minion"), fmt.Sprintf("root_dir: %s\nmaster: 127.0.0.1\nmaster_port: %d\n", root, port))
	lab.WriteFile(t, filepath.Join(root, "etc", "minion.d", "extra.conf"), "id: alone\npki_dir: /pki\n"+settings)
	return root
}

func TestDoctorWithoutAMaster(t *testing.T) {
	closed := lab.FreePort(t)
	examineUntouched(t, alone(t, closed, "a: ["), 1).want("host/config failed: extra.conf")
	examineUntouched(t, alone(t, closed, "transport: tcp\nlog_level: loud\nmetrics_address: nowhere"), 1).want(
		"host/config failed: 'transport'", "host/config failed: loud", "host/config warning: 'metrics_address'")
	examineUntouched(t, alone(t, closed, "master_type: disable"), 0).want("host/config warning: masterless", "host/daemon warning")
	examine(t, alone(t, 70000, ""), 1).want("config failed: 1 to 65535")
	examine(t, alone(t, closed, "cachedir: /etc/minion/cache"), 1).want("host/disk failed: not a directory")

	root := alone(t, closed, "")
	makeKey(t, root)
	must(t, os.Chtimes(filepath.Join(root, "pki", "minion.pem"), time.Time{}, time.Now().Add(48*time.Hour)))
	examineUntouched(t, root, 1).want("request_port failed: 'master_port'", "host/clock warning: before this minion's key")

	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	examine(t, alone(t, silent.Addr().(*net.TCPAddr).Port, ""), 1, "--timeout=0.2").want("request_port failed: Nothing answers")

	if _, code := doctor(t, root, "--out=yaml"); code != 64 {
		t.Errorf("a bad format: exit code %d", code)
	}
}
