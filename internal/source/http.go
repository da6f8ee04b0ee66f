package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"pinch/internal/digest"
	"pinch/internal/fileclient"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/version"
)

// downloaded is the memo key of a URL that this job has fetched, and so does not fetch again.
type downloaded struct{ url, dest string }

func cacheHTTP(ctx context.Context, env *module.Env, u URL, saltenv string, opts Options) (string, error) {
	dest, err := ExternalPath(env, u.text, saltenv)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(dest)
	cached := err == nil && info.Mode().IsRegular()
	_, fetched := env.Memo.Load(downloaded{u.text, dest})
	if cached && (hasHash(dest, opts.Hash) || fetched && opts.Hash == "") {
		return dest, nil
	}

	etag := ""
	if opts.UseETag && cached {
		stored, _ := os.ReadFile(dest + ".etag")
		etag = strings.TrimSpace(string(stored))
	}
	response, err := get(ctx, env, u, etag, opts.SkipVerify)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusNotModified {
		if err := store(env, u, response, dest, opts.UseETag); err != nil {
			return "", err
		}
	}
	env.Memo.Store(downloaded{u.text, dest}, true)
	return dest, nil
}

func hasHash(path, want string) bool {
	want = want[strings.LastIndex(want, "=")+1:]
	algorithm := digest.ByHexLength(len(want))
	if algorithm == "" {
		return false
	}
	got, err := digest.File(algorithm, path)
	return err == nil && strings.EqualFold(got, want)
}

// store drops the old ETag first and writes the new one last, so that a tag never vouches for other content.
func store(env *module.Env, u URL, response *http.Response, dest string, keepETag bool) error {
	cachedir := env.Config.Str("cachedir")
	_ = os.Remove(dest + ".etag")
	err := fileclient.Store(cachedir, dest, false, func(w io.Writer) error { return copyBody(env, u, w, response) })
	if etag := response.Header.Get("ETag"); err == nil && keepETag && etag != "" {
		err = fileclient.Store(cachedir, dest+".etag", false, func(w io.Writer) error {
			_, err := io.WriteString(w, etag)
			return err
		})
	}
	return err
}

// Download streams an http(s) source to w, and caches nothing.
func Download(ctx context.Context, env *module.Env, url string, w io.Writer, opts Options) error {
	u := Parse(url)
	response, err := get(ctx, env, u, "", opts.SkipVerify)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return copyBody(env, u, w, response)
}

func copyBody(env *module.Env, u URL, w io.Writer, response *http.Response) error {
	body := response.Body
	if limit := maxBody(env); limit > 0 {
		body = http.MaxBytesReader(nil, body, limit)
	}
	_, err := io.Copy(w, body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = fmt.Errorf("more than http_max_body (%d bytes)", tooLarge.Limit)
	}
	if err != nil {
		return readError(u, err.Error())
	}
	return nil
}

// get returns a successful response, or "not modified" if an etag is given.
func get(ctx context.Context, env *module.Env, u URL, etag string, skipVerify bool) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.text, nil)
	if err != nil {
		// The parser's message quotes the URL.
		return nil, module.Errorf("Malformed URL %s; percent-encode special characters in a user or password", u)
	}
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password) // not sent on to another host after a redirect
		request.URL.User = nil
	}
	request.Header.Set("User-Agent", "Salt/"+version.Salt+" Pinch")
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	client, err := NewHTTPClient(env.Config, skipVerify)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, readError(u, failed.Err.Error())
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode/100 != 2 && (response.StatusCode != http.StatusNotModified || etag == "") {
		response.Body.Close()
		reason := strings.TrimSpace(strings.TrimPrefix(response.Status, fmt.Sprint(response.StatusCode)))
		return nil, readError(u, fmt.Sprintf("HTTP %d: %s", response.StatusCode, reason))
	}
	return response, nil
}

// readError names only the path, as Salt does: the query often holds a token.
func readError(u URL, cause string) error {
	path := ""
	if parsed, err := url.Parse(u.text); err == nil {
		path = parsed.EscapedPath()
	}
	return module.Errorf("Error: %s reading %s", cause, path)
}

// maxBody does not go through Config.Int, since the default does not fit in 32 bits.
func maxBody(env *module.Env) int64 {
	limit, _ := value.AsInt(env.Config.Get("http_max_body"))
	return limit
}
