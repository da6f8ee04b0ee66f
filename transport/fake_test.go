package transport

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"pinch/crypto"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// testKeys are the master's and a stranger's. Making them is the slow part of these tests.
var testKeys = sync.OnceValue(func() (keys [2]*crypto.PrivateKey) {
	for i := range keys {
		dir := sure(os.MkdirTemp("", "key"))
		keys[i] = sure(crypto.MinionKey(context.Background(), dir, 2048))
		os.RemoveAll(dir)
	}
	return keys
})

func masterKey() *crypto.PrivateKey   { return testKeys()[0] }
func strangerKey() *crypto.PrivateKey { return testKeys()[1] }

func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// peer is the master's end of a ZMTP connection, without a library so that it can misbehave.
type peer struct {
	net.Conn
	silent atomic.Bool // it ignores pings
}

func (p *peer) write(flags byte, body []byte) {
	_, _ = p.Write(append(binary.BigEndian.AppendUint64([]byte{flags | 2}, uint64(len(body))), body...))
}

// read returns the next frame that is neither empty nor a command.
func (p *peer) read() ([]byte, error) {
	for {
		var header [9]byte
		if _, err := io.ReadFull(p, header[:2]); err != nil {
			return nil, err
		}
		size := uint64(header[1])
		if header[0]&2 != 0 {
			_, _ = io.ReadFull(p, header[2:])
			size = binary.BigEndian.Uint64(header[1:])
		}
		body := make([]byte, size)
		if _, err := io.ReadFull(p, body); err != nil || header[0]&4 == 0 && size > 0 {
			return body, err
		}
		if header[0]&4 != 0 && string(body[:5]) == "\x04PING" && !p.silent.Load() {
			p.write(4, []byte("\x04PONG"))
		}
	}
}

func listen(t *testing.T, address, socketType string, serve func(*peer)) int {
	listener, err := net.Listen("tcp", net.JoinHostPort(address, "0"))
	if err != nil {
		t.Skipf("this machine lacks the loopback address: %v", err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				greeting := make([]byte, 64)
				copy(greeting, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
				_, _ = conn.Write(greeting)
				_, _ = io.ReadFull(conn, greeting)
				p := &peer{Conn: conn}
				p.write(4, []byte("\x05READY\x0bSocket-Type\x00\x00\x00\x03"+socketType))
				serve(p)
			}()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

// fakeMaster answers as a real one does, unless a test has changed it.
type fakeMaster struct {
	port, publishPort int
	subscribers       chan *peer
	signIns, requests atomic.Int32

	mu sync.Mutex
	behaviour
}

type behaviour struct {
	aes, session string // no session makes it a version 2 master
	minion       *crypto.PublicKey
	signer       *crypto.PrivateKey // of sign-in replies and pillar
	version1     bool               // it signs nothing, and knows no nonces
	away         bool               // it hangs up on every request
	nonce        string             // replaces the request's
	editSignIn   func(reply *value.Dict)
	// answer gives the content of a sealed reply, and unsealed, if set, a reply to send as it is.
	answer   func(load *value.Dict, from net.Addr) value.Value
	unsealed value.Value
}

func newKeyString() string {
	raw := make([]byte, 56)
	rand.Read(raw)
	return base64.StdEncoding.EncodeToString(raw)
}

func newFakeMaster(t *testing.T, address string) *fakeMaster {
	m := &fakeMaster{subscribers: make(chan *peer, 100)}
	m.behaviour = behaviour{
		aes: newKeyString(), session: newKeyString(), signer: masterKey(), editSignIn: func(*value.Dict) {},
		answer: func(load *value.Dict, _ net.Addr) value.Value { return load },
	}
	m.publishPort = listen(t, address, "PUB", func(p *peer) {
		for first := true; ; first = false {
			if _, err := p.read(); err != nil {
				return
			}
			if first {
				m.subscribers <- p
			}
		}
	})
	m.port = listen(t, address, "REP", func(p *peer) {
		for {
			request, err := p.read()
			if err != nil {
				return
			}
			reply := m.handle(sure(msgpack.UnmarshalDict(request)), p.RemoteAddr())
			if reply == nil {
				return
			}
			p.write(1, nil)
			p.write(0, sure(msgpack.Marshal(reply)))
		}
	})
	return m
}

func (m *fakeMaster) change(edit func(*behaviour)) behaviour {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit(&m.behaviour)
	return m.behaviour
}

func (m *fakeMaster) now() behaviour { return m.change(func(*behaviour) {}) }

func (m *fakeMaster) handle(envelope *value.Dict, from net.Addr) value.Value {
	b := m.now()
	counter := &m.requests
	if envelope.GetStr("enc") == "clear" {
		counter = &m.signIns
	}
	if counter.Add(1); b.away {
		return nil
	}
	if counter == &m.signIns {
		return m.signIn(envelope.GetDict("load"))
	}

	if b.session == "" {
		b.session = b.aes
	}
	key := sure(crypto.ParseSharedKey(b.session))
	content, err := key.Open(binaryField(envelope, "load"))
	if err != nil {
		return value.Str("bad load")
	} else if b.unsealed != nil {
		return b.unsealed
	}
	load := sure(msgpack.UnmarshalDict(content))
	if !b.version1 {
		b.nonce = cmp.Or(b.nonce, value.String(load.Delete("nonce")))
	}
	if load.GetStr("cmd") == "_pillar" {
		return b.pillar()
	}
	return value.Bytes(key.Seal(append([]byte(b.nonce), sure(msgpack.Marshal(b.answer(load, from)))...)))
}

func (b behaviour) encrypt(text string) []byte {
	return sure(b.minion.Encrypt(crypto.OAEPSHA1, []byte(text)))
}

func (b behaviour) signed(field string, load *value.Dict) *value.Dict {
	data := sure(msgpack.Marshal(load))
	return value.DictOf(field, data, "sig", sure(b.signer.Sign(crypto.PKCS1v15SHA1, data)))
}

func (m *fakeMaster) signIn(load *value.Dict) value.Value {
	b := m.change(func(b *behaviour) { b.minion = sure(crypto.ParsePublicKey(load.GetStr("pub"))) })
	sum := sha256.Sum256([]byte(b.aes))
	reply := value.DictOf("pub_key", masterKey().Public().PEM(), "publish_port", m.publishPort, "nonce", load.Get("nonce"),
		"aes", b.encrypt(b.aes), "sig", sure(masterKey().SignX931([]byte(hex.EncodeToString(sum[:])))))
	if b.session != "" {
		reply.Set("session", b.encrypt(b.session))
	}
	if token, err := masterKey().Decrypt(crypto.OAEPSHA1, binaryField(load, "token")); err == nil {
		reply.Set("token", b.encrypt(string(token)))
	}
	b.editSignIn(reply)
	switch {
	case !b.version1:
		return b.signed("load", reply)
	case reply.Has("pub_key"):
		return reply
	}
	return value.DictOf("enc", "clear", "load", value.DictOf("ret", reply.Get("ret")))
}

func (b behaviour) pillar() value.Value {
	oneTime := newKeyString()
	key := b.encrypt(oneTime)
	content := value.DictOf("a", 1)
	if !b.version1 {
		content = b.signed("data", value.DictOf("key", key, "nonce", b.nonce, "pillar", content))
	}
	return value.DictOf("key", key, "pillar", sure(crypto.ParseSharedKey(oneTime)).Seal(sure(msgpack.Marshal(content))))
}

// job is a publication under a key. A serial of 0 leaves it out.
func job(aes, jid string, serial int) *value.Dict {
	load := value.DictOf("jid", jid)
	if serial != 0 {
		load.Set("serial", serial)
	}
	blob := sure(crypto.ParseSharedKey(aes)).Seal(sure(msgpack.Marshal(load)))
	return value.DictOf("enc", "aes", "load", blob, "sig", sure(masterKey().Sign(crypto.PKCS1v15SHA1, blob)))
}

func (p *peer) publish(payloads ...*value.Dict) {
	for _, payload := range payloads {
		p.write(0, sure(msgpack.Marshal(payload)))
	}
}
