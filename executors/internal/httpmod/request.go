package httpmod

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"strings"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/render"
	"pinch/internal/source"
	"pinch/internal/value"
	"pinch/internal/version"
)

const maxRedirects = 5

// config lays the query's own settings over the minion's.
func (o options) config(env *module.Env) *config.Config {
	overrides := value.NewDict()
	if o.Opts != nil {
		overrides.Update(o.Opts)
	}
	if o.CABundle != "" {
		overrides.Set("ca_bundle", string(o.CABundle))
	}
	if o.VerifySSL != nil {
		overrides.Set("verify_ssl", *o.VerifySSL)
	}
	if len(o.Cert) > 0 {
		overrides.Set("cert", o.Cert)
	}
	return env.Config.With(overrides)
}

func (o options) client(cfg *config.Config) (*http.Client, error) {
	skipVerify := !value.IsNone(value.OrNone(cfg.Get("verify_ssl"))) && !cfg.Bool("verify_ssl")
	client, err := source.NewHTTPClient(cfg, skipVerify)
	if err != nil {
		return nil, err
	}
	client.CheckRedirect = func(_ *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}
	// One file holds both the certificate and the key; of two, the second is the key.
	if files := cfg.Strings("cert"); len(files) > 0 {
		pair, err := tls.LoadX509KeyPair(files[0], files[len(files)-1])
		if err != nil {
			return nil, module.Errorf("Cannot use the client certificate %s: %s", files[0], module.OSErrorText(err))
		}
		client.Transport.(*http.Transport).TLSClientConfig.Certificates = []tls.Certificate{pair}
	}
	return client, nil
}

func (o options) request(ctx context.Context, env *module.Env, address string) (*http.Request, error) {
	body, contentType, err := o.body(ctx, env)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(o.Method, http.MethodGet), address, strings.NewReader(body))
	if err != nil || request.URL.Scheme != source.HTTP && request.URL.Scheme != source.HTTPS {
		// The parser's own message would quote a password.
		return nil, module.Invalidf("Cannot make a %s request to %s: the method is malformed, or this is not an http(s) URL", o.Method, source.Redact(address))
	}
	if value.Truth(o.Params) {
		params, err := formEncode("params", o.Params)
		if err != nil {
			return nil, err
		}
		request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&"+params, "&")
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	if err := o.setHeaders(ctx, env, request); err != nil {
		return nil, err
	}
	o.setCredentials(request)
	return request, nil
}

func (o options) body(ctx context.Context, env *module.Env) (body, contentType string, err error) {
	data := o.Data
	if o.DataFile != "" {
		if data, err = o.load(ctx, env, o.DataFile, o.DataRender, o.DataRenderer); err != nil {
			return "", "", err
		}
	}
	body, isText := value.AsText(data)
	if !isText && !value.IsNone(data) {
		if body, err = formEncode("data", data); err != nil {
			return "", "", err
		}
	}
	switch {
	case o.Formdata:
		return o.multipartBody(body)
	case o.Method == http.MethodPost:
		return body, "application/x-www-form-urlencoded", nil
	}
	return body, "", nil
}

func (o options) multipartBody(content string) (body, contentType string, err error) {
	if o.FormField == "" {
		return "", "", module.Invalidf("formdata_fieldname is required when formdata=True")
	}
	var buffer bytes.Buffer // writes to it cannot fail
	form := multipart.NewWriter(&buffer)
	if o.FormFilename == "" {
		_ = form.WriteField(o.FormField, content)
	} else {
		part, _ := form.CreateFormFile(o.FormField, o.FormFilename)
		_, _ = part.Write([]byte(content))
	}
	err = form.Close()
	return buffer.String(), form.FormDataContentType(), err
}

// formEncode keeps the order of a dict or a list of pairs, which url.Values would not.
func formEncode(argument string, fields value.Value) (string, error) {
	var pairs []string
	add := func(name, v value.Value) {
		pairs = append(pairs, url.QueryEscape(value.String(name))+"="+url.QueryEscape(value.String(v)))
	}
	if dict, ok := fields.(*value.Dict); ok {
		for name, v := range dict.All() {
			add(name, v)
		}
		return strings.Join(pairs, "&"), nil
	}
	for _, item := range value.Listify(fields) {
		pair, _ := value.Items(item)
		if len(pair) != 2 {
			return "", module.Invalidf("%s cannot be of type %s: give a dictionary or a list of pairs", argument, value.TypeName(fields))
		}
		add(pair[0], pair[1])
	}
	return strings.Join(pairs, "&"), nil
}

// load returns a file's text, or what it renders to.
func (o options) load(ctx context.Context, env *module.Env, path module.Path, rendered bool, renderer string) (value.Value, error) {
	text, err := os.ReadFile(string(path))
	if err != nil {
		return nil, module.Errorf("%s", module.OSErrorText(err))
	}
	if !rendered {
		return value.Str(text), nil
	}
	return render.Data(ctx, env, render.Source{Text: text, Path: string(path), Context: o.TemplateDict, DefaultRenderer: renderer})
}

func (o options) setHeaders(ctx context.Context, env *module.Env, request *http.Request) error {
	fields, lines := o.HeaderDict, o.HeaderList
	if o.HeaderFile != "" {
		content, err := o.load(ctx, env, o.HeaderFile, o.HeaderRender, o.HeaderRenderer)
		if err != nil {
			return err
		}
		if dict, ok := content.(*value.Dict); ok {
			fields = dict
		} else {
			lines = strings.Split(value.String(content), "\n")
		}
	}
	header := request.Header
	header.Set("User-Agent", cmp.Or(o.Agent, "Salt/"+version.Salt+" http.query()"))
	if fields != nil {
		for name, v := range fields.All() {
			header.Set(value.String(name), value.String(v))
		}
	}
	for _, line := range lines {
		if name, text, ok := strings.Cut(line, ":"); ok {
			header.Set(strings.TrimSpace(name), strings.TrimSpace(text))
		}
	}
	request.Host = cmp.Or(header.Get("Host"), request.Host)
	return nil
}

func (o options) setCredentials(request *http.Request) {
	switch user := request.URL.User; {
	case user != nil:
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
		request.URL.User = nil
	case len(o.Auth) == 2:
		request.SetBasicAuth(o.Auth[0], o.Auth[1])
	case o.Username != "":
		request.SetBasicAuth(o.Username, o.Password)
	}
}
