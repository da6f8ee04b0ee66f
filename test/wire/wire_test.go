//go:build unix

package wire

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pinch/crypto"
	"pinch/executors"
	"pinch/internal/fileclient"
	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/test/internal/lab"
	"pinch/transport"
)

// Each release gets one master, which is restarted with more of its checks turned on.
func TestMasters(t *testing.T) {
	for _, release := range []string{"3006", "3007", "3008"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			m := lab.StartMaster(t, release, lab.Config{"loop_interval": 1, "file_recv": true})
			m.WritePillar(t, "top.sls", "base: {'*': [common]}")
			m.WritePillar(t, "common.sls", "z: {{ grains.role }}\n1: [é]")
			n := newMinion(t, m, "wéb-1", nil).join(t)
			jobs := n.subscribe(t)

			t.Run("job", func(t *testing.T) { n.echo(t, jobs, lab.Job{Target: n.id}) })
			t.Run("pillar", func(t *testing.T) { testPillar(t, n) })
			t.Run("files", func(t *testing.T) { testFiles(t, n) })
			t.Run("push", func(t *testing.T) { testPush(t, n) })
			t.Run("worker", func(t *testing.T) { testWorker(t, n) })
			t.Run("trust", func(t *testing.T) { testTrust(t, n) })
			t.Run("refusals and rotation", func(t *testing.T) { testRefusalsAndRotation(t, n, jobs) })
			t.Run("restart", func(t *testing.T) { testRestart(t, n, jobs) })
			t.Run("filtering", func(t *testing.T) { testFiltering(t, n, jobs) })
			t.Run("signed returns", func(t *testing.T) { testSignedReturns(t, n) })
			t.Run("signed master key", func(t *testing.T) { testSignedMasterKey(t, n) })
		})
	}
}

func testPillar(t *testing.T, n *minion) {
	sha224 := lab.Config{"encryption_algorithm": "OAEP-SHA224", "signing_algorithm": "PKCS1v15-SHA224"}
	for _, client := range []*minion{n, n.with(t, sha224, nil)} {
		pillar, err := client.Pillar(t.Context(), value.DictOf("grains", value.DictOf("role", "web")))
		must(t, err)
		wantRepr(t, pillar, "{'z': 'web', 1: ['é']}")
	}
}

func testFiles(t *testing.T, n *minion) {
	contents := map[string]string{"a/big": strings.Repeat("\xff0123456", 300_000), "a/empty": "", "a/what?": "é", "ab": "x"}
	for name, content := range contents {
		n.master.WriteState(t, name, content)
	}
	must(t, os.Symlink("big", filepath.Join(n.master.Root, "states/a/link")))
	must(t, os.Chmod(filepath.Join(n.master.Root, "states/ab"), 0o750))
	files := fileclient.NewRemote(n, n.cfg)
	for name, content := range contents {
		path, err := files.Cache(t.Context(), "base", name)
		must(t, err)
		if got, _ := os.ReadFile(path); string(got) != content || path != filepath.Join(n.root, "cache/files/base", name) {
			t.Errorf("%s: %d bytes at %s", name, len(got), path)
		}
	}
	_, err := files.Cache(t.Context(), "base", "missing")
	wantError(t, err, fs.ErrNotExist)
	_, err = files.Cache(t.Context(), "missing", "ab")
	wantError(t, err, fs.ErrNotExist)

	info, _ := files.Stat(t.Context(), "base", "ab")
	names, _ := files.List(t.Context(), "base", "a/")
	dirs, _ := files.Dirs(t.Context(), "base", "")
	links, _ := files.Symlinks(t.Context(), "base", "a")
	envs, _ := files.Envs(t.Context())
	wantRepr(t, value.ListOf(info.Mode.String(), info.Size, names, dirs, links, envs),
		"['-rwxr-x---', 1, ['a/big', 'a/empty', 'a/link', 'a/what?'], ['a'], {'a/link': 'big'}, ['base']]")
}

func testPush(t *testing.T, n *minion) {
	env := module.NewEnv(n.cfg, executors.Table(), nil)
	env.Master = n
	contents := map[string]string{"big.log": strings.Repeat("\xff0123456", 70_000), "sub/empty.log": "", "other": "x"}
	for name, content := range contents {
		lab.WriteFile(t, filepath.Join(n.root, "out", name), content)
	}
	sent, err := env.Call(t.Context(), "cp.push_dir", filepath.Join(n.root, "out"), "*.log", "/up")
	must(t, err)
	wantRepr(t, sent, "True")
	for name, content := range contents {
		got, err := os.ReadFile(filepath.Join(n.master.Root, "cache/minions", n.id, "files/up", name))
		if arrived := err == nil && string(got) == content; arrived != strings.HasSuffix(name, ".log") {
			t.Errorf("%s: the master has %d bytes, %v", name, len(got), err)
		}
	}
}

func testWorker(t *testing.T, n *minion) {
	keyless := filepath.Join(n.root, "no-keys")
	worker := n.with(t, lab.Config{"pki_dir": keyless}, n.Session())
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			if _, err := worker.Request(t.Context(), "_minion_event", value.DictOf("tag", "burst", "data", 1)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	lab.Eventually(t, "20 events", func() bool { return len(n.master.Events("burst")) == 20 })
	_, err := os.Stat(keyless)
	wantError(t, err, fs.ErrNotExist)

	stale := n.Session()
	stale.Set("session", stale.Get("aes"))
	wantRepr(t, n.with(t, nil, stale).request(t, "_file_envs"), "['base']")
}

func testTrust(t *testing.T, n *minion) {
	output, _ := n.master.Run(t, "salt-key", "-F", "master", "--out=json")
	printed, err := json.Load(output)
	must(t, err)
	local := printed.(*value.Dict).GetDict("local")
	finger := cmp.Or(local.GetStr("master.pub"), local.GetStr("lab-master.pub")) // 3008 names the key after its id
	if finger == "" {
		t.Fatalf("no fingerprint in %s", output)
	}
	must(t, n.with(t, lab.Config{"master_finger": finger}, nil).SignIn(t.Context()))

	pin := filepath.Join(n.root, "pki/minion_master.pub")
	must(t, os.Remove(pin))
	wantError(t, n.with(t, lab.Config{"master_finger": "00" + finger}, nil).SignIn(t.Context()), transport.ErrFingerMismatch)
	_, err = os.Stat(pin)
	wantError(t, err, fs.ErrNotExist)

	pinAnotherKey(t, n)
	wantError(t, n.with(t, nil, nil).SignIn(t.Context()), transport.ErrMasterKeyChanged)
	must(t, os.Remove(pin))
	must(t, n.SignIn(t.Context()))
}

func pinAnotherKey(t *testing.T, n *minion) {
	other, err := crypto.ReadPublicKey(filepath.Join(n.root, "pki/minion.pub"))
	must(t, err)
	must(t, crypto.WritePublicKey(filepath.Join(n.root, "pki/minion_master.pub"), other))
}

func testRefusalsAndRotation(t *testing.T, n *minion, jobs *transport.Subscription) {
	impostor := newMinion(t, n.master, n.id, nil)
	wantError(t, impostor.SignIn(t.Context()), transport.ErrKeyRejected)

	other := impostor.with(t, lab.Config{"id": "other"}, nil)
	wantError(t, other.SignIn(t.Context()), transport.ErrKeyPending)
	n.master.RejectKey(t, "other")
	wantError(t, other.SignIn(t.Context()), transport.ErrKeyRejected)

	before := n.Session().GetStr("aes")
	n.master.DeleteKey(t, "other")
	lab.Eventually(t, "a job under a new key", func() bool {
		n.echo(t, jobs, lab.Job{Target: n.id})
		return n.Session().GetStr("aes") != before
	})
}

func testRestart(t *testing.T, n *minion, jobs *transport.Subscription) {
	n.master.Stop(t)
	lab.Eventually(t, "the link to drop", func() bool { return !jobs.Connected() })
	_, err := n.Request(t.Context(), "_return", value.DictOf("jid", "req", "return", true))
	wantError(t, err, transport.ErrNotDelivered)

	lab.WriteFile(t, filepath.Join(n.master.Root, "autosign/uuid"), "let-me-in\n")
	n.master.Configure(t, lab.Config{
		"zmq_filtering": true, "request_server_ttl": 600, "loop_interval": 60,
		"signing_algorithm": "PKCS1v15-SHA1", "autosign_grains_dir": filepath.Join(n.master.Root, "autosign"),
	})
	n.master.Start(t)
	select {
	case <-jobs.Reconnects():
	case <-time.After(lab.Patience):
		t.Fatal("no reconnect")
	}
	n.echo(t, jobs, lab.Job{Target: n.id})
}

func testFiltering(t *testing.T, n *minion, jobs *transport.Subscription) {
	other := newMinion(t, n.master, "auto", lab.Config{"autosign_grains": []string{"uuid"}, "sign_pub_messages": true})
	otherJobs := other.subscribe(t)
	other.echo(t, otherJobs, lab.Job{Target: "auto"})
	n.echo(t, jobs, lab.Job{Target: []string{n.id}, TargetType: "list"})
	n.echo(t, jobs, lab.Job{Target: "role:web", TargetType: "grain"})
	wantRepr(t, next(t, otherJobs).Get("tgt"), "'role:web'")
}

func testSignedReturns(t *testing.T, n *minion) {
	n.master.Configure(t, lab.Config{
		"require_minion_sign_messages": true, "drop_messages_signature_fail": true, "master_sign_pubkey": true,
	})
	session := n.Session()
	n.master.Restart(t)
	awkward := value.ListOf(strings.Repeat("x", 40), []byte("text"), []byte{0xff}, 0.1, -200, value.DictOf(1, value.Tuple{}))
	fields := value.DictOf("jid", "20240101000000000001", "fun", "test.arg", "return", awkward, "retcode", 0)

	_, err := n.with(t, nil, session).Request(t.Context(), "_return", fields)
	wantError(t, err, transport.ErrRefused)
	_, err = n.with(t, lab.Config{"minion_sign_messages": true}, session).Request(t.Context(), "_return", fields)
	must(t, err)
	n.master.Return(t, fields.GetStr("jid"), n.id)
}

func testSignedMasterKey(t *testing.T, n *minion) {
	wantError(t, n.with(t, nil, nil).SignIn(t.Context()), transport.ErrUntrusted)

	pinAnotherKey(t, n)
	verifying := n.with(t, lab.Config{"verify_master_pubkey_sign": true}, nil)
	trust := func(path string) {
		signer, err := crypto.ReadPublicKey(path)
		must(t, err)
		must(t, crypto.WritePublicKey(filepath.Join(n.root, "pki/master_sign.pub"), signer))
	}
	trust(filepath.Join(n.root, "pki/minion.pub"))
	wantError(t, verifying.SignIn(t.Context()), transport.ErrUntrusted)
	trust(filepath.Join(n.master.Root, "pki/master_sign.pub"))
	must(t, verifying.SignIn(t.Context()))
}

func TestKeysPassBetweenPythonAndPinch(t *testing.T) {
	t.Parallel()
	m := lab.StartMaster(t, "3008", nil)
	fromPython := newMinion(t, m, "from-python", nil)
	python := m.StartPythonMinion(t, fromPython.root)
	fromPinch := newMinion(t, m, "from-pinch", nil).join(t)
	m.StartPythonMinion(t, fromPinch.root)

	m.AcceptKey(t, fromPython.id)
	m.WaitForEvent(t, "salt/minion/from-python/start")
	python.Kill()
	must(t, fromPython.SignIn(t.Context()))
	m.WaitForEvent(t, "salt/minion/from-pinch/start")
}
