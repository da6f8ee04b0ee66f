package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/netinfo"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

// chooseID settles the id: the config's, else the one in minion_id, else a new one.
func (c *Config) chooseID(fromHost func() string) error {
	id := c.Str("id")
	var err error
	if id == "" && c.Bool("minion_id_caching") {
		if id, err = cachedID(c.idFile()); err != nil {
			return err
		}
	}
	isAddress := false
	if id == "" {
		if id, err = c.newID(fromHost); err != nil {
			return err
		}
		addr, err := netip.ParseAddr(id)
		isAddress = err == nil && addr.Is4()
	}
	if domain := c.Str("append_domain"); !isAddress && !strings.HasSuffix(id, domain) && !strings.HasSuffix(id, ".") {
		id += "." + domain
	}
	c.opts.Set("id", id)
	return nil
}

// idFile follows root_dir and not the config folder, as in Salt.
func (c *Config) idFile() string {
	return filepath.Join(c.Str("root_dir"), filepath.FromSlash(configSubdir), "minion_id")
}

// cachedID fails on a file that is there but cannot be read, since a new id would make this a new minion.
func cachedID(path string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the minion's id: %w", err)
	}
	text, err := textenc.Decode(path, data)
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if id := strings.TrimSpace(line); id != "localhost" {
		return id, err
	}
	return "", err
}

func (c *Config) newID(fromHost func() string) (string, error) {
	if c.Bool("id_function") {
		return "", errors.New(c.about("id_function", "is not supported by Pinch; set 'id' instead"))
	}
	id := c.tidyID(fromHost())
	if c.Bool("minion_id_caching") && !c.readOnly {
		if err := storeID(c.idFile(), id); err != nil {
			c.warnings = append(c.warnings, fmt.Sprintf("Could not cache minion ID: %s", err))
		}
	}
	return id, nil
}

func (c *Config) tidyID(id string) string {
	if c.Bool("minion_id_lowercase") {
		id = strings.ToLower(id)
	}
	switch domain := c.Get("minion_id_remove_domain").(type) {
	case value.Bool:
		if domain {
			id, _, _ = strings.Cut(id, ".")
		}
	case value.Str:
		if cut := len(id) - len(domain) - 1; domain != "" && cut > 0 && strings.EqualFold(id[cut:], "."+string(domain)) {
			id = id[:cut]
		}
	}
	return id
}

func storeID(path, id string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return host.WriteFile(path, []byte(id), host.WriteOptions{})
}

// idFromHost takes the first name or address that tells this host from others.
func idFromHost() string {
	name, _ := os.Hostname()
	candidates := []string{netinfo.ReverseName(context.Background(), name), name}
	if !slices.ContainsFunc(candidates, isDistinct) {
		for _, path := range []string{"/etc/hostname", "/etc/nodename", "/etc/hosts"} {
			data, _ := os.ReadFile(path)
			candidates = append(candidates, ownNames(string(data))...)
		}
		interfaces, _ := netinfo.Interfaces()
		candidates = append(candidates, netinfo.Addresses(interfaces, netinfo.IPv4, false)...)
	}
	if i := slices.IndexFunc(candidates, isDistinct); i >= 0 {
		return candidates[i]
	}
	return "localhost"
}

// ownNames returns the names that stand alone on a line, or after a loopback address.
func ownNames(text string) []string {
	var names []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 1 || (len(words) > 1 && (strings.HasPrefix(words[0], "127.") || words[0] == "::1")) {
			names = append(names, words...)
		}
	}
	return names
}

func isDistinct(name string) bool {
	common := []string{"localhost", "ip6-", "ipv6-", "127.", "0.0.0.0", "::1", "fe00::", "fe02::"}
	return name != "" && !strings.HasSuffix(name, ".ip6.arpa") &&
		!slices.ContainsFunc(common, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
