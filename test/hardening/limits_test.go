//go:build linux

package hardening_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
)

func TestRunawayStatesAreRefusedWithinTheCaps(t *testing.T) {
	aliases := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	repeating := func(times int, step string) string {
		return fmt.Sprintf("{%% set n = namespace(v=['a']) %%}{%% for i in range(%d) %%}{%% set n.v = %s %%}{%% endfor %%}{{ n.v }}", times, step)
	}
	for name, c := range map[string]struct{ sls, want string }{
		"output":          {"{% for i in range(100000) %}{{ 'a' * 100000 }}{% endfor %}", "limit of 134217728 bytes"},
		"string":          {repeating(99, "n.v ~ n.v"), "limit of 134217728 bytes"},
		"items":           {repeating(99, "n.v + n.v"), "limit of 4000000 items"},
		"integer":         {"{{ 9 ** (9 ** 9) }}", "an integer exceeds the limit"},
		"range":           {"{{ range(10 ** 12) | list }}", "MAX_RANGE (100000)"},
		"value nesting":   {repeating(5000, "[n.v]"), "limit of 900 levels"},
		"syntax nesting":  {"{{ " + strings.Repeat("(", 1e6), "limit of 1000 levels"},
		"macros":          {"{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}", "recursion exceeds the limit of 1000"},
		"includes":        {"{% include 'main.sls' %}", "recursion exceeds the limit of 1000"},
		"renderers":       {"{{ salt['slsutil.renderer']('salt://main.sls') }}", "limit of 50 nested renderings"},
		"state runs":      {"again: {module.run: [state.sls: [main]]}", "limit of 50 levels"},
		"replacements":    {"{% set s = 'a' * 100000 %}{{ s | regex_replace('a', s) }}", "limit of 134217728 bytes"},
		"YAML aliases":    {aliases, "limit of 5000000 values"},
		"YAML nesting":    {"a: " + strings.Repeat("[", 1e6), "max depth of 10000"},
		"YAML in a block": {"a:\n" + strings.Repeat("- ", 1e6), "max depth of 10000"},
		"JSON nesting":    {"#!json\n" + strings.Repeat("[", 1e6), "Nested deeper than the limit of 1000"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.write("states/main.sls", c.sls)
			if out, ok := h.call("state.apply", "main"); ok || !strings.Contains(out, c.want) || len(out) > 20000 {
				t.Errorf("got %d bytes: %.1000s", len(out), out)
			}
		})
	}
}

func frameHeader(flags byte, size int) string {
	const long = 2
	return string(binary.BigEndian.AppendUint64([]byte{flags | long}, uint64(size)))
}

// answering listens as a master's request port does, and gives every client the same frame.
func answering(t *testing.T, frame string) (port int) {
	const (
		more, command = 1, 4
		greeting      = "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL"
		ready         = "\x05READY\x0bSocket-Type\x00\x00\x00\x03REP"
	)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	start := greeting + strings.Repeat("\x00", 64-len(greeting)) + frameHeader(command, len(ready)) + ready + frameHeader(more, 0)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_, _ = io.WriteString(conn, start)
				_, _ = io.CopyN(io.Discard, conn, 400) // into the request, which holds a public key
				_, _ = io.WriteString(conn, frame)
				_, _ = io.Copy(io.Discard, conn)
			}()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestOversizedMessagesAreRefusedWithinTheCaps(t *testing.T) {
	whole := func(body string) string { return frameHeader(0, len(body)) + body }
	h := newHost(t)
	for want, frame := range map[string]string{
		"larger than max_message_size (134217728 bytes)": frameHeader(0, 128<<20+1),
		"511 levels":           whole(strings.Repeat("\x91", 1<<20)),
		"limit of 1000 values": whole("\xdd\x02\x00\x00\x00" + strings.Repeat("\x80", 32<<20)), // as empty dicts, several GiB
	} {
		h.write("minion.d/master.conf", fmt.Sprintf("file_client: remote\nmaster_port: %d\nauth_tries: 1\n", answering(t, frame)))
		if out, ok := h.call("test.ping"); ok || !strings.Contains(out, want) {
			t.Errorf("got %.1000s, want %q", out, want)
		}
	}
}
