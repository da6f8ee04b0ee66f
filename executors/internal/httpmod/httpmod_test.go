package httpmod

import (
	"compress/gzip"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

func ask(t *testing.T, url string, keywords ...any) *value.Dict {
	t.Helper()
	env := module.NewEnv(config.Defaults(), []module.Provider{{Name: "http", Funcs: Funcs}}, nil)
	ret, err := env.Call(t.Context(), "http.query", url, module.Kw(keywords...))
	if err != nil {
		t.Fatal(err)
	}
	return ret.(*value.Dict)
}

func TestCertificatesAreCheckedByDefault(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := ask(t, server.URL+"/?token=secret").GetStr("error"); !strings.Contains(got, "certificate") || strings.Contains(got, "secret") {
		t.Errorf("an unknown authority gives the error %q", got)
	}
	for _, keywords := range [][]any{{"ca_bundle", bundle}, {"verify_ssl", false}} {
		if got := ask(t, server.URL, keywords...); got.GetStr("body") != "hello" {
			t.Errorf("%v gives %s", keywords, value.Repr(got))
		}
	}
}

func TestDeliberateDifferences(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		_, _ = io.WriteString(packed, r.URL.Path+r.Header.Get("Referer")+r.FormValue("field"))
	}))
	defer server.Close()
	for want, keywords := range map[string][]any{
		"/dry":     {"test", true, "test_url", server.URL + "/dry"},
		"/a:b":     {"header_list", "Referer: a:b"},
		"/content": {"method", "POST", "formdata", true, "formdata_fieldname", "field", "data", "content"},
	} {
		if got := ask(t, server.URL, keywords...); got.GetStr("body") != want {
			t.Errorf("%v gives %s, want the body %s", keywords, value.Repr(got), want)
		}
	}
	if got := ask(t, server.URL+"/long", "opts", value.DictOf("http_max_body", 3)); !strings.Contains(got.GetStr("error"), "http_max_body") {
		t.Errorf("a body over the limit gives %s", value.Repr(got))
	}
}
