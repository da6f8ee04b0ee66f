package source

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"pinch/internal/config"
)

// NewHTTPClient returns a client that follows the minion's settings: proxy_host and its kin (or else the proxy
// variables of the environment), no_proxy, ca_bundle, http_connect_timeout and http_request_timeout.
// It keeps no idle connections, so it needs no closing.
func NewHTTPClient(cfg *config.Config, skipVerify bool) (*http.Client, error) {
	tlsConfig := &tls.Config{InsecureSkipVerify: skipVerify}
	if bundle := cfg.Str("ca_bundle"); bundle != "" && !skipVerify {
		certificates, err := os.ReadFile(bundle)
		if err != nil {
			return nil, fmt.Errorf("ca_bundle: %s", err.Error())
		}
		tlsConfig.RootCAs = x509.NewCertPool()
		if !tlsConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("ca_bundle: %s holds no certificate", bundle)
		}
	}
	connectTimeout := cmp.Or(cfg.Seconds("http_connect_timeout"), 20*time.Second)
	return &http.Client{
		Timeout: cmp.Or(cfg.Seconds("http_request_timeout"), time.Hour),
		CheckRedirect: func(request *http.Request, earlier []*http.Request) error {
			const maxRedirects = 10
			if len(earlier) >= maxRedirects {
				return fmt.Errorf("stopped after %d redirects", maxRedirects)
			}
			if earlier[0].Header.Get("Referer") == "" {
				request.Header.Del("Referer") // Go would pass the first URL on, with any token in its query
			}
			return nil
		},
		Transport: &http.Transport{
			Proxy:               proxyOf(cfg),
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:     tlsConfig,
			TLSHandshakeTimeout: connectTimeout,
			DisableKeepAlives:   true,
			// Some servers label a .tar.gz as gzip-encoded, and unpacking it would change its hash.
			DisableCompression: true,
		},
	}, nil
}

func proxyOf(cfg *config.Config) func(*http.Request) (*url.URL, error) {
	return func(request *http.Request) (*url.URL, error) {
		if slices.Contains(cfg.Strings("no_proxy"), request.URL.Hostname()) {
			return nil, nil
		}
		if proxy := Proxy(cfg); proxy != nil {
			return proxy, nil
		}
		return http.ProxyFromEnvironment(request)
	}
}

// Proxy returns the address, with any credentials, that proxy_host and its kin give, or nil if they are not set.
func Proxy(cfg *config.Config) *url.URL {
	if !cfg.Bool("proxy_host") || !cfg.Bool("proxy_port") {
		return nil
	}
	name := strings.Trim(strings.TrimPrefix(cfg.Str("proxy_host"), "http://"), "[]")
	proxy := &url.URL{Scheme: HTTP, Host: net.JoinHostPort(name, cfg.Str("proxy_port"))}
	if cfg.Bool("proxy_username") {
		proxy.User = url.UserPassword(cfg.Str("proxy_username"), cfg.Str("proxy_password"))
	}
	return proxy
}
