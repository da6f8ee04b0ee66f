package host

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// answerLifetime spares a walk over many files from asking the name service about each.
	answerLifetime = 5 * time.Second
	// lookupTimeout bounds the wait for a directory server that is down.
	lookupTimeout = 30 * time.Second
)

// changeCount counts the commands run and files written, any of which may have added or removed an account.
var changeCount atomic.Int64

func noteChange() { changeCount.Add(1) }

// entry is a line of an account database, split at its colons.
type entry []string

// The fields by which an entry is found.
const (
	nameField = 0
	idField   = 2
)

func (e entry) field(i int) string {
	if i < len(e) {
		return e[i]
	}
	return ""
}

// database caches one of the name service's databases, and the file of the same name under /etc.
type database struct {
	mu      sync.Mutex
	file    accountFile
	answers map[string]string // by getent's key
	asked   time.Time         // when answers was last emptied
	askedAt int64             // and changeCount at that time
}

type accountFile struct {
	info    fs.FileInfo
	readAt  int64 // changeCount
	entries []entry
}

func (d *database) find(ctx context.Context, root, name string, field int, key string) entry {
	for _, e := range d.local(root, name).entries {
		if e.field(field) == key {
			return e
		}
	}
	if root != "" || !isLookupKey(key) {
		return nil
	}
	_, numeric := parseID(key)
	for _, e := range parseEntries(d.ask(ctx, name, key)) {
		// getent takes any number for an id. Other names may come back in another case or form.
		if !numeric || e.field(field) == key {
			return e
		}
	}
	return nil
}

func (d *database) all(ctx context.Context, root, name string) []entry {
	if root == "" {
		if entries := parseEntries(d.ask(ctx, name, "")); len(entries) > 0 {
			return entries
		}
	}
	return d.local(root, name).entries
}

// local returns the file's entries, read again if it may have changed. A missing file has none.
func (d *database) local(root, name string) accountFile {
	path := filepath.Join(root, "/etc", name)
	now := changeCount.Load()
	info, err := os.Stat(path)
	if err != nil {
		return accountFile{}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if old := d.file.info; old != nil && d.file.readAt == now &&
		os.SameFile(old, info) && old.ModTime().Equal(info.ModTime()) && old.Size() == info.Size() {
		return d.file
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return accountFile{}
	}
	d.file = accountFile{info: info, readAt: now, entries: parseEntries(string(text))}
	return d.file
}

// ask returns what getent prints for a key, or for the whole database if key is "".
func (d *database) ask(ctx context.Context, name, key string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if now := changeCount.Load(); d.answers == nil || d.askedAt != now || time.Since(d.asked) > answerLifetime {
		d.answers, d.asked, d.askedAt = map[string]string{}, time.Now(), now
	}
	if answer, ok := d.answers[key]; ok {
		return answer
	}
	argv := []string{"getent", name}
	if key != "" {
		argv = append(argv, key)
	}
	out, err := run(ctx, Command{Argv: argv, Timeout: lookupTimeout})
	if err != nil {
		return ""
	}
	d.answers[key] = out.Stdout
	return out.Stdout
}

// isLookupKey refuses what getent would take for an option, or for a number in disguise.
func isLookupKey(key string) bool {
	if _, valid := parseID(key); !valid && strings.Trim(key, "0123456789") == "" {
		return false
	}
	return !strings.ContainsAny(key[:1], "-+ \t") && !strings.ContainsAny(key, ":\n\x00")
}

func parseEntries(text string) []entry {
	var entries []entry
	for line := range strings.Lines(text) {
		// Lines with + or - are directions for the compat service.
		if line = strings.TrimLeft(strings.TrimSuffix(line, "\n"), " \t"); line != "" && !strings.ContainsAny(line[:1], "#+-") {
			entries = append(entries, strings.Split(line, ":"))
		}
	}
	return entries
}
