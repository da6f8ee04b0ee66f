package httpmod

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/charmap"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/textenc"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// statusTimeout is the status that Salt reports when no answer came in time.
const statusTimeout = 599

type response struct {
	code    int
	reason  string
	header  http.Header
	content []byte
}

func exchange(client *http.Client, request *http.Request, cfg *config.Config) (response, error) {
	got, err := client.Do(request)
	if err != nil {
		return response{}, err
	}
	defer got.Body.Close()
	body := got.Body
	if got.Header.Get("Content-Encoding") == "gzip" {
		if unpacked, err := gzip.NewReader(body); err == nil {
			body = unpacked
		} else if !errors.Is(err, io.EOF) {
			return response{}, err
		}
	}
	if limit, _ := value.AsInt(cfg.Get("http_max_body")); limit > 0 {
		body = http.MaxBytesReader(nil, body, limit)
	}
	content, err := io.ReadAll(body)
	reason := strings.TrimSpace(strings.TrimPrefix(got.Status, strconv.Itoa(got.StatusCode)))
	return response{got.StatusCode, reason, got.Header, content}, err
}

// describeFailure says why there is no response. It leaves out the URL, which often holds a token.
func (o options) describeFailure(ret *value.Dict, err error) {
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		phase := "during request"
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			phase = "while connecting"
		}
		ret.Update(value.DictOf("status", statusTimeout, "error", "Timeout "+phase))
		return
	}
	if o.Status {
		ret.Set("status", 0)
	}
	ret.Set("error", causeOf(err))
}

func causeOf(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Sprintf("[Errno %d] %s", int(errno), module.Strerror(errno))
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return "[Errno -2] Name or service not known"
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Sprintf("The body is larger than http_max_body (%d bytes)", tooLarge.Limit)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err.Error()
	}
	return err.Error()
}

func (o options) describe(ret *value.Dict, got response) error {
	text := got.text()
	body := textenc.StrOrBytes(text)
	if !o.DecodeBody && got.charset() == "" {
		body = value.Bytes(text)
	}
	if o.RaiseError && got.code/100 != 2 {
		ret.Update(value.DictOf("status", got.code, "error", fmt.Sprintf("HTTP %d: %s", got.code, got.reason), "body", body))
		return nil
	}
	ret.Set("body", body)
	if o.Status {
		ret.Set("status", got.code)
	}
	if o.Headers {
		ret.Set("headers", got.headerDict())
	}
	if err := o.save(got, text); err != nil {
		return err
	}
	if o.Decode {
		if err := decodeInto(ret, o.format(got), text); err != nil {
			return module.Errorf("%s", err.Error())
		}
	}
	if !ret.Has("error") && (o.Text || o.Decode && o.format(got) == "plain") {
		ret.Set("text", body)
	}
	return nil
}

// charset returns the character set that a text response declares, if it does.
func (r response) charset() string {
	mediaType, params, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
	if !strings.HasPrefix(mediaType, "text/") {
		return ""
	}
	return strings.ToLower(params["charset"])
}

func (r response) text() string {
	content := r.content
	switch r.charset() {
	case "iso-8859-1", "latin-1", "latin1":
		content, _ = charmap.ISO8859_1.NewDecoder().Bytes(content)
	case "windows-1252", "cp1252":
		content, _ = charmap.Windows1252.NewDecoder().Bytes(content)
	}
	return string(content)
}

func (r response) headerDict() *value.Dict {
	headers := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(r.header)) {
		headers.Set(name, strings.Join(r.header[name], ","))
	}
	return headers
}

// save writes the files that the query asks for.
func (o options) save(got response, text string) error {
	var headers bytes.Buffer
	_ = got.header.Write(&headers)
	files := map[module.Path][]byte{o.TextOut: []byte(text), o.HeadersOut: headers.Bytes()}
	if o.Decode {
		files[o.DecodeOut] = []byte(text)
	}
	delete(files, "")
	for path, content := range files {
		if err := host.WriteFile(string(path), content, host.WriteOptions{FollowSymlinks: true}); err != nil {
			return module.Errorf("%s", module.OSErrorText(err))
		}
	}
	return nil
}

func (o options) format(got response) string {
	if o.DecodeType != "auto" {
		return o.DecodeType
	}
	contentType := got.header.Get("Content-Type")
	if contentType == "" {
		return "json"
	}
	for _, format := range []string{"xml", "json", "yaml"} {
		if strings.Contains(contentType, format) {
			return format
		}
	}
	return "plain"
}

func decodeInto(ret *value.Dict, format, text string) (err error) {
	var data value.Value
	switch format {
	case "json":
		data, err = json.Load(text)
	case "yaml":
		data, err = yaml.Load(text)
	case "xml":
		data, err = loadXML(text)
	case "plain":
		return nil
	default:
		ret.Set("error", "Invalid decode_type specified. Valid decode types are: ('json', 'xml', 'yaml', 'plain')")
		return nil
	}
	if err == nil {
		ret.Set("dict", data)
	}
	return err
}
