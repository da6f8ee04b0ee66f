// Package httpstate is Salt's http state module.
package httpstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("query", query),
		module.DefState("wait_for_successful_query", waitForSuccessfulQuery),
	}
}

// wanted is what the response must be like.
type wanted struct {
	Match      *string     `salt:"match,default=None"`
	MatchType  string      `salt:"match_type,default=string"`
	Status     value.Value `salt:"status,default=None"`
	StatusType string      `salt:"status_type,default=string"`
}

type queryArgs struct {
	Name string `salt:"name"`
	wanted
	WaitFor float64     `salt:"wait_for,default=None"`
	Kwargs  *value.Dict `salt:"**kwargs"`
}

// query makes an HTTP request, and succeeds if the response has the given text and status. It takes the keywords of
// the http.query function. A dry run makes no request, unless it has a test_url.
func query(ctx context.Context, env *module.Env, a queryArgs) (module.Result, error) {
	if a.empty() {
		return module.Failed(" Either match text (match) or a status code (status) is required.").With("data", value.NewDict()), nil
	}
	data, err := fetch(ctx, env, a)
	if err != nil {
		return module.Result{}, err
	}
	var v verdict
	if err := v.checkText(a.wanted, data); err != nil {
		return module.Result{}, err
	}
	if err := v.checkStatus(a.wanted, data); err != nil {
		return module.Result{}, err
	}
	comment := strings.Join(v.sentences, " ")
	switch {
	case env.Test && a.Kwargs.Has("test_url"):
		return module.Pending(fmt.Sprintf("%s (TEST MODE, TEST URL WAS: %s)", comment, a.Kwargs.GetStr("test_url")), nil).With("data", data), nil
	case env.Test:
		return module.Pending(comment+" (TEST MODE)", nil).With("data", data), nil
	case v.failed:
		return module.Failed(comment).With("data", data), nil
	}
	return module.Unchanged(comment).With("data", data), nil
}

func (w wanted) empty() bool { return w.Match == nil && value.IsNone(w.Status) }

func fetch(ctx context.Context, env *module.Env, a queryArgs) (*value.Dict, error) {
	keywords := a.Kwargs.Copy()
	keywords.Update(value.DictOf("text", true, "status", true))
	if env.Test {
		keywords.Set("test", true)
	}
	function := "http.query"
	if a.WaitFor > 0 {
		function = "http.wait_for_successful_query"
		keywords.Set("wait_for", a.WaitFor)
	}
	ret, err := env.Call(ctx, function, a.Name, module.Kwargs{Dict: keywords})
	data, ok := ret.(*value.Dict)
	if err == nil && !ok {
		err = module.Errorf("%s returned a %s", function, value.TypeName(ret))
	}
	return data, err
}

type verdict struct {
	sentences []string
	failed    bool
}

func (v *verdict) add(subject string, found bool) {
	if found {
		v.sentences = append(v.sentences, subject+" was found.")
	} else {
		v.fail(subject + " was not found.")
	}
}

func (v *verdict) fail(sentence string) {
	v.sentences, v.failed = append(v.sentences, sentence), true
}

func (v *verdict) search(subject, pattern, text string) error {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return module.Invalidf("%s %q: %s", subject, pattern, err.Error())
	}
	found, err := re.Contains(text)
	v.add(subject+` "`+pattern+`"`, found)
	return err
}

func (v *verdict) checkText(w wanted, data *value.Dict) error {
	if w.Match == nil {
		return nil
	}
	text, _ := value.AsText(data.Get("text"))
	switch w.MatchType {
	case "string":
		v.add(`Match text "`+*w.Match+`"`, strings.Contains(text, *w.Match))
		return nil
	case "pcre":
		return v.search("Match pattern", *w.Match, text)
	}
	return module.Invalidf("match_type must be string or pcre, not %s", w.MatchType)
}

func (v *verdict) checkStatus(w wanted, data *value.Dict) error {
	if value.IsNone(w.Status) {
		return nil
	}
	status, want := "", value.String(w.Status)
	if data.Has("status") {
		status = value.String(data.Get("status"))
	}
	switch w.StatusType {
	case "string":
		v.add("Status "+want, status == want)
		return nil
	case "pcre":
		return v.search("Status pattern", want, status)
	case "list":
		for _, item := range value.Listify(w.Status) {
			if value.String(item) == status {
				v.add("Status "+status, true)
				return nil
			}
		}
		v.fail("Statuses " + want + " were not found.")
		return nil
	}
	return module.Invalidf("status_type must be string, pcre or list, not %s", w.StatusType)
}

type waitArgs struct {
	Name     string      `salt:"name"`
	WaitFor  float64     `salt:"wait_for,default=300"`
	Kwargs   *value.Dict `salt:"**kwargs"`
	Interval float64     `salt:"request_interval,optional"`
	wanted
}

// waitForSuccessfulQuery repeats the http.query state until it succeeds or wait_for seconds have passed.
func waitForSuccessfulQuery(ctx context.Context, env *module.Env, a waitArgs) (result module.Result, err error) {
	poll.Until(ctx, a.WaitFor, a.Interval, func() bool {
		result, err = query(ctx, env, queryArgs{Name: a.Name, wanted: a.wanted, Kwargs: a.Kwargs})
		if err != nil {
			return module.KindOf(err) != module.ExecutionFailed
		}
		return result.Outcome != module.Failure || a.empty()
	})
	return result, err
}
