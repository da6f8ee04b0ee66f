package returner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/source"
	"pinch/internal/value"
)

const (
	collectorPort = "8088"
	// longestRefusal is how much of the collector's answer goes into the log.
	longestRefusal = 500
)

// toSplunk posts the return to an HTTP Event Collector.
func toSplunk(ctx context.Context, env *module.Env, ret *value.Dict) error {
	get := func(name string, otherwise any) value.Value {
		found, _ := env.Call(ctx, "config.get", "splunk_http_forwarder:"+name, otherwise)
		return found
	}
	token, indexer := textOr(get("token", ""), ""), textOr(get("indexer", ""), "")
	if token == "" || indexer == "" {
		return errors.New("the setting splunk_http_forwarder needs a token and an indexer")
	}
	hostname, _ := os.Hostname()
	body, err := toJSON(value.DictOf(
		"time", strconv.FormatInt(time.Now().Unix(), 10), "index", get("index", ""), "sourcetype", get("sourcetype", ""),
		"event", ret, "host", hostname,
	))
	if err != nil {
		return err
	}
	client, err := collectorClient(env.Config, get("verify_ssl", true))
	if err != nil {
		return err
	}
	if err := post(ctx, client, collectorURL(indexer), token, body); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), token, "[token]")) // a server may quote it
	}
	return nil
}

func collectorURL(indexer string) string {
	if _, _, err := net.SplitHostPort(indexer); err != nil {
		indexer = net.JoinHostPort(strings.Trim(indexer, "[]"), collectorPort)
	}
	return "https://" + indexer + "/services/collector/event"
}

// collectorClient takes verify_ssl as a switch or as a file of certificates. As in Salt, proxy_host does not apply.
func collectorClient(cfg *config.Config, verify value.Value) (*http.Client, error) {
	overrides := value.DictOf("proxy_host", "")
	if bundle, isPath := verify.(value.Str); isPath {
		overrides.Set("ca_bundle", bundle)
	}
	client, err := source.NewHTTPClient(cfg.With(overrides), value.Equal(verify, value.False))
	if err != nil {
		return nil, err
	}
	// A redirect could take the token to another port or to plain HTTP, or turn the post into a get that succeeds.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client, nil
}

func post(ctx context.Context, client *http.Client, url, token, body string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Splunk "+token)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	refusal, _ := io.ReadAll(io.LimitReader(response.Body, longestRefusal))
	if len(refusal) == longestRefusal {
		refusal = refusal[:max(0, longestRefusal-len(token))] // the cut may have gone through the token
	}
	return fmt.Errorf("%s answered %s: %s", url, response.Status, refusal)
}
