package transport

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	"pinch/crypto"
	"pinch/internal/value"
)

func subscribed(t *testing.T, edit func(*settings)) (*fakeMaster, *Subscription, *peer) {
	m, c := connect(t, edit)
	jobs := sure(c.Subscribe(t.Context()))
	t.Cleanup(jobs.Close)
	return m, jobs, await(t, m.subscribers)
}

func await[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(patience):
		t.Fatal("gave up waiting")
		panic("unreachable")
	}
}

func wantJobs(t *testing.T, jobs *Subscription, jids ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for _, jid := range jids {
		if load, err := jobs.Next(ctx); err != nil || load.GetStr("jid") != jid {
			t.Fatalf("got %s, %v; want the job %s", value.Repr(load), err, jid)
		}
	}
}

func TestBadPublicationsNeverRun(t *testing.T) {
	m, jobs, publisher := subscribed(t, func(o *settings) { o.verifyJobs = true })
	aes := m.now().aes
	first, clustered := job(aes, "first", 5), job(aes, "clustered", 0)
	tampered, unsigned, missigned := job(aes, "tampered", 90), job(aes, "unsigned", 91), job(aes, "missigned", 92)
	blob := binaryField(tampered, "load")
	blob[20] ^= 1
	tampered.Set("load", blob)
	unsigned.Delete("sig")
	missigned.Set("sig", sure(strangerKey().Sign(crypto.PKCS1v15SHA1, binaryField(missigned, "load"))))

	publisher.publish(first, first, job(aes, "older", 4), clustered, clustered, tampered, unsigned, missigned,
		value.DictOf("enc", "clear", "load", value.DictOf("jid", "clear")), job(newKeyString(), "forged", 93))
	publisher.write(0, []byte("\x83garbage"))
	publisher.write(1, []byte(strings.Repeat("0", 40)))
	publisher.publish(job(aes, "for another minion", 94))
	publisher.write(1, []byte("broadcast"))
	publisher.publish(job(aes, "last", 6))
	wantJobs(t, jobs, "first", "clustered", "last")
}

func TestForgedMessagesDoNotCauseASignInEach(t *testing.T) {
	m, jobs, publisher := subscribed(t, nil)
	forged := job(newKeyString(), "forged", 1)
	for range 200 {
		publisher.publish(forged)
	}
	publisher.publish(job(m.now().aes, "real", 1))
	wantJobs(t, jobs, "real")
	if got := m.signIns.Load(); got > 20 {
		t.Errorf("%d sign-ins", got)
	}
}

func TestRotationLosesNoJob(t *testing.T) {
	m, jobs, publisher := subscribed(t, nil)
	old := m.now().aes
	rotated := m.change(func(b *behaviour) { b.aes = newKeyString() }).aes
	wantError(t, jobs.client.SignIn(t.Context()), nil) // as a request might, before the old job is read
	publisher.publish(job(old, "old", 7), job(rotated, "new", 1), job(old, "old", 7), job(rotated, "newer", 2))
	wantJobs(t, jobs, "old", "new", "newer")
}

func TestJobWaitsForAMasterThatIsAwayDuringRotation(t *testing.T) {
	m, jobs, publisher := subscribed(t, nil)
	rotated := m.change(func(b *behaviour) { b.aes, b.away = newKeyString(), true }).aes
	publisher.publish(job(rotated, "held", 1), job(rotated, "behind", 2))
	for m.signIns.Load() < 3 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := jobs.Next(ctx)
		cancel()
		wantError(t, err, context.DeadlineExceeded)
	}
	m.change(func(b *behaviour) { b.away = false })
	wantJobs(t, jobs, "held", "behind")
}

func TestReconnectKeepsWhatArrivedAndTheReplayMark(t *testing.T) {
	m, jobs, publisher := subscribed(t, func(o *settings) { o.maxMessageSize = 8000 })
	before := job(m.now().aes, "before", 1)
	publisher.publish(before)
	wantError(t, publisher.Conn.(*net.TCPConn).CloseWrite(), nil)

	// A frame that claims a terabyte also only costs the connection.
	_, _ = await(t, m.subscribers).Write([]byte{2, 0, 0, 1, 0, 0, 0, 0, 0})
	await(t, m.subscribers).publish(before, job(m.now().aes, "after", 2))
	await(t, jobs.Reconnects())
	wantJobs(t, jobs, "before", "after")

	jobs.Close()
	_, err := jobs.Next(t.Context())
	wantError(t, err, net.ErrClosed)
}

func TestSilentLinkIsReplaced(t *testing.T) {
	m, c := connect(t, nil)
	jobs := sure(c.subscribe(t.Context(), 200*time.Millisecond))
	defer jobs.Close()
	await(t, m.subscribers).silent.Store(true)
	await(t, m.subscribers)
	await(t, jobs.Reconnects())
}

func TestAJobThatWaitedTooLongNeverRuns(t *testing.T) {
	m, jobs, publisher := subscribed(t, nil)
	publisher.publish(job(m.now().aes, "stale", 1), job(m.now().aes, "fresh", 2))
	stale := await(t, jobs.queue)
	stale.received = stale.received.Add(-maxHold - time.Second)
	jobs.held = &stale
	wantJobs(t, jobs, "fresh")
}

func TestAMasterThatDeletesTheKeyCountsAsAwayUntilItAcceptsItAgain(t *testing.T) {
	m, jobs, _ := subscribed(t, nil)
	m.change(func(b *behaviour) {
		b.session = newKeyString()
		refusing(true)(b)
	})
	if wantError(t, ask(t, jobs.client, "_return"), ErrKeyPending); jobs.Connected() {
		t.Error("it counts as connected")
	}
	_, err := jobs.client.Subscribe(t.Context())
	wantError(t, err, ErrKeyPending)

	m.change(editingSignIn(func(*value.Dict) {}))
	if await(t, jobs.Reconnects()); !jobs.Connected() {
		t.Error("it still counts as away")
	}
}
