package grains

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"pinch/internal/value"
)

const (
	metadataEndpoint = "http://169.254.169.254"
	metadataDeadline = 3 * time.Second
	maxMetadataDepth = 16
	maxMetadataBytes = 4 << 20 // of all answers together
)

var errNoEntry = errors.New("no such entry")

// metadata gives what EC2's metadata service knows of the instance. It gives all of it or nothing, since a tree with
// holes in it would pass for the truth.
func metadata(ctx context.Context, s *system) (*value.Dict, error) {
	if !s.cfg.Bool("metadata_server_grains") {
		return nil, nil
	}
	deadline := metadataDeadline
	if seconds, err := strconv.ParseFloat(os.Getenv("AWS_METADATA_SERVICE_TIMEOUT"), 64); err == nil && seconds > 0 {
		deadline = time.Duration(seconds * float64(time.Second))
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()

	service := metadataService{
		endpoint: strings.TrimSuffix(cmp.Or(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), metadataEndpoint), "/"),
		budget:   maxMetadataBytes,
	}
	defer service.direct.CloseIdleConnections()
	if err := service.getToken(ctx); err != nil {
		return nil, err
	}
	return service.folder(ctx, "latest/")
}

type metadataService struct {
	// direct knows no proxy and follows no redirect, either of which would hand the token to someone else.
	direct          http.Transport
	endpoint, token string
	budget          int
}

// getToken leaves the token empty for a service that knows only IMDSv1, as those of other clouds do.
func (m *metadataService) getToken(ctx context.Context) (err error) {
	m.token, err = m.ask(ctx, http.MethodPut, "latest/api/token", "X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "60")
	if errors.Is(err, errNoEntry) {
		return nil
	}
	return err
}

func (m *metadataService) get(ctx context.Context, path string) (string, error) {
	return m.ask(ctx, http.MethodGet, path, "X-Aws-Ec2-Metadata-Token", m.token)
}

func (m *metadataService) ask(ctx context.Context, method, path, header, content string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, m.endpoint, nil)
	if err != nil {
		return "", err
	}
	request.URL.Path += "/" + path
	if content != "" {
		request.Header.Set(header, content)
	}
	response, err := m.direct.RoundTrip(request)
	if err != nil {
		return "", fmt.Errorf("%s: %w", request.URL.Redacted(), err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(m.budget)+1))
	m.budget -= len(body)
	switch {
	case err != nil:
	case m.budget < 0:
		err = fmt.Errorf("the metadata is larger than %d bytes", maxMetadataBytes)
	case response.StatusCode == http.StatusOK:
		return string(body), nil
	case response.StatusCode == http.StatusNotFound, response.StatusCode == http.StatusMethodNotAllowed:
		err = errNoEntry
	default:
		err = errors.New(response.Status)
	}
	return "", fmt.Errorf("%s: %w", request.URL.Redacted(), err)
}

// folder reads the entries that a listing names, and all below them.
func (m *metadataService) folder(ctx context.Context, path string) (*value.Dict, error) {
	if strings.Count(path, "/") > maxMetadataDepth {
		return nil, fmt.Errorf("the metadata is nested more than %d deep", maxMetadataDepth)
	}
	listing, err := m.get(ctx, path)
	if err != nil {
		return nil, err
	}
	entries := value.NewDict()
	for line := range strings.SplitSeq(listing, "\n") {
		if line == "" || holdsCredentials(line) {
			continue
		}
		name, entry, err := m.entry(ctx, path, line)
		if err == nil {
			entries.Set(name, entry)
		} else if !errors.Is(err, errNoEntry) {
			return nil, err
		}
	}
	return entries, nil
}

// holdsCredentials finds the keys of the instance's role and of the instance itself. Grains go to the master, and from
// there into caches and events.
func holdsCredentials(name string) bool {
	return strings.Contains(name, "security-credentials") || strings.Contains(name, "identity-credentials")
}

func (m *metadataService) entry(ctx context.Context, parent, line string) (name string, entry value.Value, err error) {
	name, isFolder := strings.CutSuffix(line, "/")
	switch index, label, labelled := strings.Cut(name, "="); {
	case isFolder, parent == "latest/" && name != "user-data": // the top listing marks no folders
		entry, err = m.folder(ctx, parent+name+"/")
	case labelled: // as in "0=my-key" under public-keys
		name = label
		entry, err = m.folder(ctx, parent+index+"/")
	default:
		var text string
		text, err = m.get(ctx, parent+name)
		entry = textOrBytes(text)
	}
	return name, entry, err
}

// textOrBytes keeps compressed user data whole.
func textOrBytes(text string) value.Value {
	if utf8.ValidString(text) {
		return value.Str(text)
	}
	return value.Bytes(text)
}
