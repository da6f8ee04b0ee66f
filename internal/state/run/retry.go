package run

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/value"
)

type retryPolicy struct {
	until                     value.Bool
	attempts, interval, splay int64
}

// retryPolicyOf reads the argument retry. As in Salt, a part of the wrong type gets its default.
func retryPolicyOf(env *module.Env) retryPolicy {
	policy := retryPolicy{until: true, attempts: 2, interval: 30}
	if env.Low.Get("retry") == value.False {
		policy.attempts = 0
	}
	for key, content := range env.Low.GetDict("retry").Fields() {
		number, isNumber := value.AsInt(content)
		outcome, isOutcome := content.(value.Bool)
		switch {
		case key == "until" && isOutcome:
			policy.until = outcome
		case key == "attempts" && isNumber:
			policy.attempts = number
		case key == "interval" && isNumber:
			policy.interval = number
		case key == "splay" && isNumber:
			policy.splay = number
		default:
			env.Log.Warn("Ignoring an invalid part of retry", "id", env.Low.GetStr("__id__"), "key", key)
		}
	}
	return policy
}

// withRetries repeats try as the argument retry asks. The comment tells of every attempt.
func withRetries(ctx context.Context, env *module.Env, try func() *value.Dict) *value.Dict {
	result := try()
	if !env.Low.Has("retry") || len(Verify(env, env.Low)) > 0 {
		return result
	}
	policy := retryPolicyOf(env)
	if env.Test {
		result.Set("comment", fmt.Sprintf("%s  The state would be retried every %d seconds (with a splay of up to %d seconds) "+
			"a maximum of %d times or until a result of %s is returned",
			commentOf(result), policy.interval, policy.splay, policy.attempts, value.String(policy.until)))
		return result
	}

	history := ""
	for made := int64(1); made < policy.attempts && result.Get("result") != policy.until; made++ {
		pause := time.Duration(policy.interval+rand.Int64N(max(policy.splay, 0)+1)) * time.Second
		if poll.Pause(ctx, pause) != nil {
			break
		}
		earlier := result
		history += fmt.Sprintf("Attempt %d: Returned a result of \"%s\", with the following comment: \"%s\"\n",
			made, value.String(earlier.Get("result")), commentOf(earlier))
		env.Files.Forget() // the state may be waiting for a file on the master
		result = try()
		extendBack(result, earlier, pause)
	}
	result.Set("comment", history+commentOf(result))
	return result
}
