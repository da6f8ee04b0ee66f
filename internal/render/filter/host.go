package filter

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"pinch/internal/digest"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/py"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

// hostFilters look at the machine, or reach out from it.
func hostFilters() map[string]function {
	return map[string]function{
		"dns_check":    dnsCheck,
		"file_hashsum": fileHash,
		"get_uid":      userID,
		"http_query":   httpQuery,
		"is_bin_file":  onText(isBinaryFile),
		"is_empty":     onText(isEmptyFile),
		"is_text_file": isTextFile,
		"list_files":   onText(listFiles),
		"path_join":    joinPath,
		"which":        onText(which),
	}
}

func which(name string) (value.Value, error) {
	if found := host.Which(name); found != "" {
		return value.Str(found), nil
	}
	return value.None, nil
}

// joinPath differs from Python's join in that an absolute part does not start the path anew.
func joinPath(c call) (value.Value, error) {
	var given []value.Value
	var posix bool
	if err := c.unpack("*", &given, "use_posixpath?", &posix); err != nil {
		return nil, err
	}
	clean, join := filepath.Clean, filepath.Join
	if posix {
		clean, join = path.Clean, path.Join
	}
	var parts []string
	for _, part := range given {
		text, err := textOf(part)
		if err != nil {
			return nil, err
		}
		parts = append(parts, clean(text))
	}
	return value.Str(join(parts...)), nil
}

func userID(c call) (value.Value, error) {
	var name value.Value
	if err := c.unpack("user?", &name); err != nil || runtime.GOOS == "windows" {
		return value.None, err
	}
	if value.IsNone(name) {
		return value.Int(os.Geteuid()), nil
	}
	if user, ok := c.env.Accounts.User(c.ctx, value.String(name)); ok {
		return value.Int(user.UID), nil
	}
	return value.None, nil
}

func fileHash(c call) (value.Value, error) {
	file, algorithm, chunkSize := "", "sha256", 0
	if err := c.unpack("path", &file, "form?", &algorithm, "chunk_size?", &chunkSize); err != nil {
		return nil, err
	}
	sum, err := digest.File(algorithm, file)
	if err != nil {
		return nil, errors.New(module.OSErrorText(err))
	}
	return value.Str(sum), nil
}

func isEmptyFile(file string) (value.Value, error) {
	info, err := os.Stat(file)
	return value.Bool(err == nil && info.Size() == 0), nil
}

func readStart(file string, size int) (start []byte, ok bool) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	start, err = io.ReadAll(io.LimitReader(f, int64(size)))
	return start, err == nil
}

func isBinaryFile(file string) (value.Value, error) {
	start, ok := readStart(file, 2048)
	return value.Bool(ok && textenc.IsBinary(start)), nil
}

func isTextFile(c call) (value.Value, error) {
	file, size := "", 512
	if err := c.unpack("fp_", &file, "blocksize?", &size); err != nil {
		return nil, err
	}
	start, ok := readStart(file, size)
	return value.Bool(ok && !textenc.IsBinary(start)), nil
}

// listFiles returns a folder and all that can be read below it.
func listFiles(dir string) (value.Value, error) {
	names := []string{dir}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && name != "." {
			names = append(names, filepath.Join(dir, name))
		}
		return py.CheckItems(len(names))
	})
	return value.Of(names), err
}

func httpQuery(c call) (value.Value, error) {
	return c.env.CallArgs(c.ctx, "http.query", module.Args{Positional: c.Pos, Keywords: c.Kw})
}

// dnsCheck returns the first address of a name that accepts a connection, or else its first address.
func dnsCheck(c call) (value.Value, error) {
	var name string
	var port, safe, ipv6 value.Value
	if err := c.unpack("addr", &name, "port", &port, "safe?", &safe, "ipv6?", &ipv6); err != nil {
		return nil, err
	}
	family := "ip"
	if ipv6 == value.Value(value.False) {
		family = "ip4"
	}
	addresses, err := net.DefaultResolver.LookupNetIP(c.ctx, family, name)
	if value.Truth(ipv6) {
		if only6, err6 := net.DefaultResolver.LookupNetIP(c.ctx, "ip6", name); err6 == nil {
			addresses = only6
		}
	}
	if err != nil || len(addresses) == 0 {
		return nil, py.Errorf("SaltClientError", "DNS lookup or connection check of '%s' failed.", name)
	}
	dialer := net.Dialer{Timeout: 2 * time.Second}
	for _, address := range addresses {
		if conn, err := dialer.DialContext(c.ctx, "tcp", net.JoinHostPort(address.Unmap().String(), value.String(port))); err == nil {
			_ = conn.Close()
			return bracketed(value.Str(address.Unmap().String())), nil
		}
	}
	return bracketed(value.Str(addresses[0].Unmap().String())), nil
}
