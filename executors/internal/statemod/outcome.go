package statemod

import (
	"context"

	"pinch/internal/state/compile"
	"pinch/internal/value"
)

// finish sets the return code for the results of a plan, which is nil for states that ran without one.
func (s *session) finish(results *value.Dict, plan *compile.Plan) *value.Dict {
	code, excused := 0, handledFailures(results, plan)
	for tag := range results.Fields() {
		if results.GetDict(tag).Get("result") == value.False && !excused[tag] {
			code = codeStateFailed
		}
	}
	if results.Len() == 0 {
		code = codeStateFailed // as in Salt, a run of nothing is no success
	}
	s.caller.SetRetcode(code)
	return results
}

// handledFailures returns the tags of the states whose onfail handler has "onfail_stop: False" and has succeeded.
func handledFailures(results *value.Dict, plan *compile.Plan) map[string]bool {
	if plan == nil {
		return nil
	}
	handled := map[string]bool{}
	for _, handler := range plan.Order {
		if handler.Low.Get("onfail_stop") != value.False {
			continue
		}
		for _, requisite := range handler.Requisites() {
			if requisite.Kind == compile.OnFail {
				handled[requisite.Target.Tag] = results.GetDict(handler.Tag).Get("result") == value.True
			}
		}
	}
	return handled
}

// terse leaves out the states that succeeded without changes, if the call or the setting state_data asks for it.
func (s *session) terse(ctx context.Context, ret value.Value) value.Value {
	results, ok := ret.(*value.Dict)
	if !ok {
		return ret
	}
	if setting := option(ctx, s.env, "state_data"); value.String(setting) != "terse" && !s.kwargs.GetBool("terse") {
		return ret
	}
	for tag := range results.Fields() {
		if result := results.GetDict(tag); result.GetBool("result") && !result.GetBool("changes") {
			results.Delete(tag)
		}
	}
	return results
}
