//go:build linux

package grains_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pinch/grains"
	"pinch/internal/config"
	"pinch/internal/value"
	"pinch/test/internal/tools"
)

// instance answers as EC2's metadata service does, for a small instance with a role.
func instance(w http.ResponseWriter, r *http.Request) {
	body, ok := map[string]string{
		"/latest":                                     "dynamic\nmeta-data\nuser-data",
		"/latest/user-data":                           "#!/bin/sh\nA=b\n",
		"/latest/dynamic":                             "instance-identity/",
		"/latest/dynamic/instance-identity":           "document",
		"/latest/dynamic/instance-identity/document":  "{\n  \"region\" : \"eu-west-1\"\n}",
		"/latest/meta-data":                           "ami-launch-index\niam/\nidentity-credentials/\ninstance-id\npublic-keys/\nsecurity-groups",
		"/latest/meta-data/ami-launch-index":          "0",
		"/latest/meta-data/instance-id":               "i-0123",
		"/latest/meta-data/security-groups":           "web\ndb",
		"/latest/meta-data/public-keys":               "0=my key",
		"/latest/meta-data/public-keys/0":             "openssh-key",
		"/latest/meta-data/public-keys/0/openssh-key": "ssh-rsa AAAA my key\n",
		"/latest/meta-data/iam":                       "info\nsecurity-credentials/",
		"/latest/meta-data/iam/info":                  `{"Code": "Success"}`,
		"/latest/meta-data/iam/security-credentials":  "role",
		"/latest/meta-data/identity-credentials":      "ec2",
	}[strings.TrimSuffix(r.URL.Path, "/")]
	if !ok && !strings.Contains(r.URL.Path, "credentials") {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, body)
}

// withToken makes a service insist on IMDSv2.
func withToken(t *testing.T, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.Contains(r.URL.Path, "credentials"):
			t.Errorf("asked for %s", r.URL.Path)
		case r.Method == http.MethodPut && r.URL.Path == "/latest/api/token" && r.Header.Get("X-Aws-Ec2-Metadata-Token-Ttl-Seconds") != "":
			_, _ = io.WriteString(w, "token")
		case r.Header.Get("X-Aws-Ec2-Metadata-Token") != "token":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			next(w, r)
		}
	}
}

func listen(t *testing.T, service http.HandlerFunc) string {
	server := httptest.NewServer(service)
	t.Cleanup(server.Close)
	return server.URL
}

func metadataGrains(t *testing.T, service http.HandlerFunc, wanted bool, seconds string) (found *value.Dict, log string) {
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", listen(t, service))
	t.Setenv("AWS_METADATA_SERVICE_TIMEOUT", seconds)
	cfg, err := config.Load(configDir(t), value.DictOf("metadata_server_grains", wanted))
	if err != nil {
		t.Fatal(err)
	}
	var logged strings.Builder
	all, err := grains.Collect(t.Context(), cfg, slog.New(slog.NewTextHandler(&logged, nil)), nil)
	if err != nil || !all.Has("os") {
		t.Fatalf("no core grains: %v", err)
	}
	found = value.NewDict()
	for _, name := range []string{"dynamic", "meta-data", "user-data"} {
		if all.Has(name) {
			found.Set(name, all.Get(name))
		}
	}
	return found, logged.String()
}

func TestMetadataIsSaltsWithoutTheCredentials(t *testing.T) {
	const script = `import json, sys, salt.grains.metadata as m
m.IP, m.HOST = "127.0.0.1", sys.argv[1] + "/"
print(json.dumps({"local": m.metadata()}))`
	want := answer(t, filepath.Join(tools.Salt(t, "3006"), "bin", "python"), "-c", script, listen(t, instance))
	want = want.GetDict("local")
	want.GetDict("meta-data").Delete("identity-credentials")
	want.GetDict("meta-data").GetDict("iam").Delete("security-credentials")

	for name, service := range map[string]http.HandlerFunc{"IMDSv1": instance, "IMDSv2": withToken(t, instance)} {
		if got, log := metadataGrains(t, service, true, "120"); !value.Equal(got, want) {
			t.Errorf("%s gave\n%s\nand Salt\n%s\n%s", name, value.Repr(got), value.Repr(want), log)
		}
	}
}

func TestMetadataIsOffByDefault(t *testing.T) {
	var asked atomic.Bool
	if got, _ := metadataGrains(t, func(http.ResponseWriter, *http.Request) { asked.Store(true) }, false, "120"); got.Len() > 0 || asked.Load() {
		t.Errorf("got %s", value.Repr(got))
	}
}

func TestABadMetadataServiceGivesNoGrains(t *testing.T) {
	if got, log := metadataGrains(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, true, "0.1"); got.Len() > 0 ||
		!strings.Contains(log, "Failed to load the metadata grains") {
		t.Errorf("a silent one gave %s\n%s", value.Repr(got), log)
	}
	elsewhere := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("followed a redirect") })
	for want, service := range map[string]http.HandlerFunc{
		"302 Found":        func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere, http.StatusFound) },
		"nested more than": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "again/") },
		"larger than":      func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 5<<20)) },
		"429 Too Many": func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "instance-id") {
				w.WriteHeader(http.StatusTooManyRequests)
			}
			instance(w, r)
		},
	} {
		if got, log := metadataGrains(t, withToken(t, service), true, "120"); got.Len() > 0 || !strings.Contains(log, want) {
			t.Errorf("want %s, got %s\n%s", want, value.Repr(got), log)
		}
	}
}
