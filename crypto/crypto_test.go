package crypto

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Salt 3008 made these, and the files in testdata.
const (
	saltKey  = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8gISIjJCUmJygpKissLS4vMDEyMzQ1Njc="
	saltBlob = "4179d6bb1b6ab34213949e6fa6fbf58997aebbf14f77b5aa497eff64339f2ed8" +
		"071759bccb4f8360eebdffb31d57ab4bc9a0711138a8f182e378c2c0c687796b"
	saltFinger     = "61:59:08:c2:31:ee:24:62:c4:74:93:b1:ec:70:a9:a7:44:b6:88:72:c9:95:a3:03:bb:fe:09:85:c3:4b:d3:4d"
	saltTextFinger = "e9:4c:0b:13:99:45:b5:93:86:0b:45:d8:92:bc:70:40:23:e2:6d:6d:24:9b:c9:1f:c5:bb:01:cb:0b:03:09:97"
)

func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestSealedBlobs(t *testing.T) {
	key, blob := sure(ParseSharedKey(saltKey)), sure(hex.DecodeString(saltBlob))
	if content, err := key.Open(blob); string(content) != "\xa2hi" {
		t.Errorf("Salt's blob opens as %q, %v", content, err)
	}
	for i := range blob {
		changed := bytes.Clone(blob)
		changed[i] ^= 1
		_, changedErr := key.Open(changed)
		_, cutErr := key.Open(blob[:i])
		if !errors.Is(changedErr, ErrWrongKey) || !errors.Is(cutErr, ErrWrongKey) {
			t.Errorf("changed at %d: %v; cut there: %v", i, changedErr, cutErr)
		}
		if content, err := key.Open(key.Seal(blob[:i])); err != nil || !bytes.Equal(content, blob[:i]) {
			t.Errorf("%d bytes came back as %x, %v", i, content, err)
		}
	}
}

func TestX931SignatureOfSalt(t *testing.T) {
	key := sure(ReadPublicKey("testdata/salt.pub"))
	tok := sure(base64.StdEncoding.DecodeString(string(sure(os.ReadFile("testdata/salt.tok")))))
	if key.VerifyX931([]byte("salt"), tok) != nil || key.VerifyX931([]byte("malt"), tok) == nil {
		t.Error("the signature must hold for 'salt' alone")
	}
}

func TestFingerprints(t *testing.T) {
	key := sure(ParsePublicKey(strings.ReplaceAll(string(sure(os.ReadFile("testdata/salt.pub"))), "\n", "\r\n")))
	if got := sure(key.Fingerprint("sha256")); got != saltFinger {
		t.Errorf("got %s, want %s", got, saltFinger)
	}
	for finger, want := range map[string]bool{saltFinger: true, saltTextFinger: true, saltFinger[3:]: false, "": false} {
		if got := sure(key.HasFingerprint("sha256", finger)); got != want {
			t.Errorf("HasFingerprint(%q) = %v", finger, got)
		}
	}
}

func TestKeyFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "pki", "minion")
	private, public := filepath.Join(dir, "minion.pem"), filepath.Join(dir, "minion.pub")
	var keys [4]*PrivateKey
	var starts sync.WaitGroup
	for i := range keys {
		starts.Go(func() { keys[i] = sure(MinionKey(t.Context(), dir, 0)) })
	}
	starts.Wait()
	for _, key := range keys {
		if !key.Public().Equal(sure(ReadPublicKey(public))) {
			t.Fatal("racing first starts got different keys")
		}
	}
	for path, want := range map[string]os.FileMode{dir: 0o700, private: 0o400} {
		if got := sure(os.Stat(path)).Mode().Perm(); got != want && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %o, want %o", path, got, want)
		}
	}

	os.Remove(public)
	if sure(MinionKey(t.Context(), dir, 0)); !keys[0].Public().Equal(sure(ReadPublicKey(public))) {
		t.Error("a missing public key was not made from the private one")
	}
	for _, damage := range []struct{ path, content string }{
		{public, string(sure(os.ReadFile("testdata/salt.pub")))}, {private, "garbage"},
	} {
		os.Remove(damage.path)
		if err := os.WriteFile(damage.path, []byte(damage.content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := MinionKey(t.Context(), dir, 0)
		if err == nil || !strings.Contains(err.Error(), damage.path) || string(sure(os.ReadFile(damage.path))) != damage.content {
			t.Errorf("a damaged %s must be named and left alone, got %v", damage.path, err)
		}
	}
}
