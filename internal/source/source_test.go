package source

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pinch/internal/config"
	"pinch/internal/digest"
	"pinch/internal/module"
	"pinch/internal/value"
)

func newJob(cachedir string, settings ...any) *module.Env {
	return module.NewEnv(config.FromDict(value.DictOf(append(settings, "cachedir", cachedir)...)), nil, nil)
}

// fetched gives the content of a source, or the error's text.
func fetched(t *testing.T, env *module.Env, url string, opts Options) string {
	path, err := CacheWith(t.Context(), env, url, "", opts)
	if err != nil {
		return err.Error()
	}
	content, _ := os.ReadFile(path)
	return string(content)
}

func want(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) || strings.Contains(got, "s3cret") {
		t.Errorf("got %q, want it to hold %q and no secret", got, part)
	}
}

func TestHTTP(t *testing.T) {
	var downloads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/hang":
			<-r.Context().Done()
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/file", http.StatusFound)
		case password != "s3cret@" || r.URL.Path != "/file":
			http.NotFound(w, r)
		case r.URL.RawQuery == "cut":
			w.Header().Set("Content-Length", "100")
		case r.Header.Get("If-None-Match") == `"v"`:
			w.WriteHeader(http.StatusNotModified)
		default:
			w.Header().Set("ETag", `"v"`)
			w.Header().Set("Content-Encoding", "gzip")
			fmt.Fprint(w, "download ", downloads.Add(1))
		}
	}))
	defer server.Close()
	base, cache := strings.Replace(server.URL, "://", "://me:s3cret%40@", 1), t.TempDir()

	job := newJob(cache)
	want(t, fetched(t, job, base+"/file", Options{}), "download 1")
	want(t, fetched(t, job, base+"/file", Options{}), "download 1")
	hash, _ := digest.Bytes("md5", []byte("download 1"))
	want(t, fetched(t, newJob(cache), base+"/file", Options{Hash: "md5=" + hash}), "download 1")
	want(t, fetched(t, newJob(cache), base+"/file", Options{UseETag: true}), "download 2")
	want(t, fetched(t, newJob(cache), base+"/file", Options{UseETag: true}), "download 2")
	want(t, fetched(t, job, base+"/moved", Options{}), "download 3")

	want(t, fetched(t, job, base+"/nope?token=s3cret", Options{}), "Error: HTTP 404: Not Found reading /nope")
	want(t, fetched(t, job, base+"/file?cut", Options{}), "unexpected EOF")
	want(t, fetched(t, job, base+"/../../../x", Options{}), "leads out of the cache")
	want(t, fetched(t, job, "http://me:s3cret%zz@127.0.0.1/x", Options{}), "Malformed URL http://<redacted>@127.0.0.1/x")
	want(t, fetched(t, job, "ftp://me:s3cret@127.0.0.1/x", Options{}), "cannot fetch ftp://<redacted>@127.0.0.1/x")
	want(t, fetched(t, newJob(cache, "http_request_timeout", 0.05), base+"/hang", Options{}), "Timeout")
	want(t, fetched(t, newJob(cache, "http_max_body", 5), base+"/file", Options{}), "http_max_body")

	files, _ := filepath.Glob(filepath.Join(cache, "extrn_files/base/127.0.0.1*/*"))
	if len(files) != 2 {
		t.Errorf("the cache must hold file and moved alone, not %q", files)
	}
}

func TestTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "content") }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	want(t, fetched(t, newJob(t.TempDir()), server.URL, Options{}), "certificate")
	want(t, fetched(t, newJob(t.TempDir()), server.URL, Options{SkipVerify: true}), "content")
	want(t, fetched(t, newJob(t.TempDir(), "ca_bundle", bundle), server.URL, Options{}), "content")
}

func TestProxySettings(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "proxied=%v %s", r.URL.IsAbs(), r.Header.Get("Proxy-Authorization"))
	}))
	defer server.Close()
	address, _ := url.Parse(server.URL)
	proxy := []any{"proxy_host", address.Hostname(), "proxy_port", address.Port(), "proxy_username", "u", "proxy_password", "p"}
	want(t, fetched(t, newJob(t.TempDir(), proxy...), server.URL, Options{}), "proxied=true Basic dTpw")
	exempt := append(proxy, "no_proxy", []string{address.Hostname()})
	want(t, fetched(t, newJob(t.TempDir(), exempt...), server.URL, Options{}), "proxied=false")
}
