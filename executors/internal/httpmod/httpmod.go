// Package httpmod is Salt's http execution module.
package httpmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("query", query),
		module.Def("wait_for_successful_query", waitForSuccessfulQuery),
	}
}

// options are the keywords of a query.
type options struct {
	Method         string      `salt:"method,default=GET"`
	Params         value.Value `salt:"params,default=None"`
	Data           value.Value `salt:"data,default=None"`
	DataFile       module.Path `salt:"data_file,default=None"`
	DataRender     bool        `salt:"data_render,default=False"`
	DataRenderer   string      `salt:"data_renderer,default=None"`
	HeaderDict     *value.Dict `salt:"header_dict,default=None"`
	HeaderList     []string    `salt:"header_list,default=None"`
	HeaderFile     module.Path `salt:"header_file,default=None"`
	HeaderRender   bool        `salt:"header_render,default=False"`
	HeaderRenderer string      `salt:"header_renderer,default=None"`
	TemplateDict   *value.Dict `salt:"template_dict,default=None"`
	Formdata       bool        `salt:"formdata,default=False"`
	FormField      string      `salt:"formdata_fieldname,default=None"`
	FormFilename   string      `salt:"formdata_filename,default=None"`
	Username       string      `salt:"username,default=None"`
	Password       string      `salt:"password,default=None"`
	Auth           []string    `salt:"auth,default=None"`
	Agent          string      `salt:"agent,optional"`

	Opts      *value.Dict `salt:"opts,default=None"`
	CABundle  module.Path `salt:"ca_bundle,default=None"`
	VerifySSL *bool       `salt:"verify_ssl,default=None"`
	Cert      []string    `salt:"cert,default=None"`
	Test      bool        `salt:"test,default=False"`
	TestURL   string      `salt:"test_url,default=None"`

	Status     bool        `salt:"status,default=False"`
	Headers    bool        `salt:"headers,default=False"`
	Text       bool        `salt:"text,default=False"`
	Decode     bool        `salt:"decode,default=False"`
	DecodeType string      `salt:"decode_type,default=auto"`
	DecodeBody bool        `salt:"decode_body,default=True"`
	RaiseError bool        `salt:"raise_error,default=True"`
	TextOut    module.Path `salt:"text_out,default=None"`
	HeadersOut module.Path `salt:"headers_out,default=None"`
	DecodeOut  module.Path `salt:"decode_out,default=None"`

	Cookies        module.Unsupported `salt:"cookies,default=None"`
	PersistSession module.Unsupported `salt:"persist_session,default=False"`
	Stream         module.Unsupported `salt:"stream,default=False"`
	Handle         module.Unsupported `salt:"handle,default=False"`
}

type queryArgs struct {
	URL string         `salt:"url"`
	_   module.Ignored `salt:"**kwargs"`
	options
}

// query makes an HTTP request and returns the body, and on request its status, headers and decoded content.
// A request that fails is an ordinary answer, with the cause under "error".
func query(ctx context.Context, env *module.Env, a queryArgs) (value.Value, error) {
	return a.fetch(ctx, env, a.URL)
}

func (o options) fetch(ctx context.Context, env *module.Env, url string) (*value.Dict, error) {
	ret := value.NewDict()
	if o.Test {
		if o.TestURL == "" {
			return ret, nil
		}
		url = o.TestURL
		ret.Set("test", true)
	}
	request, err := o.request(ctx, env, url)
	if err != nil {
		return nil, err
	}
	cfg := o.config(env)
	client, err := o.client(cfg)
	if err != nil {
		return nil, err
	}
	got, err := exchange(client, request, cfg)
	if err != nil {
		o.describeFailure(ret, err)
		return ret, ctx.Err()
	}
	return ret, o.describe(ret, got)
}

type waitArgs struct {
	URL      string         `salt:"url"`
	WaitFor  float64        `salt:"wait_for,default=300"`
	_        module.Ignored `salt:"**kwargs"`
	Interval float64        `salt:"request_interval,optional"`
	options
}

// waitForSuccessfulQuery repeats http.query until it gives no error or wait_for seconds have passed, and returns the last answer.
func waitForSuccessfulQuery(ctx context.Context, env *module.Env, a waitArgs) (value.Value, error) {
	var ret *value.Dict
	var err error
	poll.Until(ctx, a.WaitFor, a.Interval, func() bool {
		ret, err = a.fetch(ctx, env, a.URL)
		return err == nil && !ret.Has("error") || module.KindOf(err) == module.InvalidCall
	})
	return ret, err
}
