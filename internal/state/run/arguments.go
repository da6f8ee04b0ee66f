package run

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// Verify returns the reasons why a low chunk cannot be called.
func Verify(env *module.Env, low *value.Dict) []string {
	if problems := verifyForm(low); len(problems) > 0 {
		return problems
	}
	name := compile.Function(low)
	fn, err := env.States.Lookup(env, name)
	if err != nil && low.Has("__sls__") {
		return []string{fmt.Sprintf("State '%s' was not found in SLS '%s'", name, low.GetStr("__sls__")), "Reason: " + err.Error()}
	}
	if err != nil {
		problems := []string{fmt.Sprintf("Specified state '%s' was not found", name)}
		if missing, ok := errors.AsType[*module.NotAvailableError](err); ok && missing.Advice != "" {
			problems = append(problems, missing.Advice)
		}
		return problems
	}
	var problems []string
	for _, param := range fn.Signature().Params {
		if param.Required && !low.Has(param.Name) {
			problems = append(problems, fmt.Sprintf("Missing parameter %s for state %s", param.Name, name))
		}
	}
	if !fn.Signature().Takes("provider") && SwapsProvider(low) {
		problems = append(problems, "Pinch does not support the argument 'provider'")
	}
	return problems
}

// SwapsProvider reports whether a state asks for another execution module in place of the host's own.
// Old trees often name systemd, which Salt has no module of that name for, and so ignores.
func SwapsProvider(low *value.Dict) bool {
	state := low.GetStr("state")
	return low.GetBool("provider") && slices.Contains([]string{"pkg", "service", "user", "group"}, state) &&
		!slices.Contains([]string{state, "systemd"}, low.GetStr("provider"))
}

func verifyForm(low *value.Dict) []string {
	var problems []string
	for _, key := range []string{"state", "fun", "name"} {
		if !low.Has(key) {
			problems = append(problems, fmt.Sprintf("Missing %q data", key))
		}
	}
	name := low.Get("name")
	if _, isText := name.(value.Str); !isText && value.Truth(name) {
		where := ""
		if low.Has("__sls__") {
			where = fmt.Sprintf("in SLS '%s' ", low.GetStr("__sls__"))
		}
		problems = append(problems, fmt.Sprintf("ID '%s' %sis not formed as a string, but is a %s", value.String(name), where, name.TypeName()))
	}
	if _, valid := umaskOf(low); low.Has("umask") && !valid {
		problems = append(problems, "Invalid umask: "+value.String(low.Get("umask")))
	}
	return problems
}

func umaskOf(low *value.Dict) (int, bool) {
	if !low.Has("umask") {
		return 0, false
	}
	mask, err := strconv.ParseUint(strings.TrimPrefix(low.GetStr("umask"), "0o"), 8, 12)
	return int(mask), err == nil
}

// keywordsFor picks the arguments of a state function from a low chunk.
// It gets the engine's own keywords only if it names them.
func keywordsFor(fn *module.Func, low *value.Dict) (*value.Dict, error) {
	sig := fn.Signature()
	keywords := value.NewDict()
	var unknown []string
	for key, content := range low.Fields() {
		switch {
		case key == "umask":
		case IsEngineKeyword(key):
			if slices.ContainsFunc(sig.Params, func(p module.Param) bool { return p.Name == key && !p.FromKwargs }) {
				keywords.Set(key, content)
			}
		case sig.VarKeywords != "" || sig.Takes(key):
			keywords.Set(key, content)
		default:
			unknown = append(unknown, "'"+key+"'")
		}
	}
	switch last := len(unknown) - 1; {
	case last == 0:
		return nil, module.Invalidf("%s is an invalid keyword argument for '%s'", unknown[0], fn.Name)
	case last > 0:
		return nil, module.Invalidf("%s and %s are invalid keyword arguments for '%s'", strings.Join(unknown[:last], ", "), unknown[last], fn.Name)
	}
	return keywords, nil
}

// IsEngineKeyword reports whether a key of a low chunk is meant for the engine, and not for the state function.
func IsEngineKeyword(key string) bool {
	switch key {
	case "state", "fun", "order", "saltenv", "__env__", "__sls__", "__id__", "__sls_included_from__",
		"__orchestration_jid__", "__prereq__", "__prerequiring__",
		"onchanges_in", "onfail_in", "prereq_in", "watch_in", "require_in", "listen_in", "use", "use_in", "onfail_stop",
		"onlyif", "unless", "creates", "check_cmd", "cmd_opts_exclude", "retry", "failhard", "parallel",
		"reload_modules", "reload_grains", "reload_pillar", "runas", "runas_password", "no_log", "fire_event":
		return true
	}
	return compile.IsRequisite(key) || strings.HasPrefix(key, "__pub_")
}
