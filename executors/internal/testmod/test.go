// Package testmod is Salt's test module: functions that check a minion and how it reads its arguments.
package testmod

import (
	"context"
	"math/big"
	"math/rand/v2"
	"strconv"
	"time"

	"pinch/internal/digest"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("arg", arg),
		module.Def("arg_clean", argClean),
		module.Def("arg_repr", argRepr),
		module.Def("arg_type", argType),
		module.Def("assertion", assertion),
		module.Def("attr_call", attrCall),
		module.Def("collatz", collatz),
		module.Def("conf_test", confTest),
		module.Def("cross_test", crossTest),
		module.Def("echo", echo),
		module.Def("exception", exception),
		module.Def("false", alwaysFalse),
		module.Def("fib", fib),
		module.Def("get_opts", getOpts),
		module.Def("kwarg", kwarg),
		module.Def("opts_pkg", optsPkg),
		module.Def("outputter", outputter),
		module.Def("ping", ping),
		module.Def("provider", provider),
		module.Def("raise_exception", raiseException),
		module.Def("rand_sleep", randSleep),
		module.Def("rand_str", randomHash),
		module.Def("random_hash", randomHash),
		module.Def("retcode", retcode),
		module.Def("sleep", sleep),
		module.Def("true", alwaysTrue),
		module.Def("try", try),
		module.Def("version", saltVersion),
		module.Def("versions", versionsReport),
		module.Def("versions_information", versionsInformation),
		module.Def("versions_report", versionsReport),
	}
}

// ping returns True, which shows that the minion is up and takes jobs. It sends no ICMP.
func ping(context.Context, *module.Env, module.NoArgs) (value.Value, error) { return value.True, nil }

// alwaysTrue returns True.
func alwaysTrue(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.True, nil
}

// alwaysFalse returns False.
func alwaysFalse(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.False, nil
}

type sleepArgs struct {
	Length int `salt:"length"`
}

// sleep waits for a whole number of seconds, and returns True.
func sleep(ctx context.Context, _ *module.Env, a sleepArgs) (value.Value, error) {
	if a.Length < 0 {
		return nil, module.Invalidf("sleep length must be non-negative")
	}
	select {
	case <-time.After(time.Duration(a.Length) * time.Second):
		return value.True, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

type randSleepArgs struct {
	Max int `salt:"max,default=60"`
}

// randSleep waits for a random number of seconds up to max, and returns True.
func randSleep(ctx context.Context, env *module.Env, a randSleepArgs) (value.Value, error) {
	if a.Max < 0 {
		return nil, module.Invalidf("max must not be negative")
	}
	return sleep(ctx, env, sleepArgs{int(rand.Uint64N(uint64(a.Max) + 1))})
}

// confTest returns the option test.foo.
func confTest(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Call(ctx, "config.option", "test.foo")
}

// attrCall returns the grains, by way of a call to grains.items.
func attrCall(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Call(ctx, "grains.items")
}

// getOpts returns the minion's settings.
func getOpts(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Config.Dict(), nil
}

// optsPkg returns the minion's settings, with its grains under "grains".
func optsPkg(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Config.With(value.DictOf("grains", env.Grains)).Dict(), nil
}

type fibArgs struct {
	Num int `salt:"num"`
}

// fib returns a Fibonacci number, and the seconds that it took to work out.
func fib(ctx context.Context, _ *module.Env, a fibArgs) (value.Value, error) {
	if a.Num < 0 {
		return nil, module.Invalidf("Negative number is not allowed!")
	}
	start := time.Now()
	current, next := big.NewInt(0), big.NewInt(1)
	for i := 0; i < a.Num && ctx.Err() == nil; i++ {
		current, next = next, current.Add(current, next)
	}
	return value.Tuple{value.FromBig(current), value.Float(time.Since(start).Seconds())}, ctx.Err()
}

type collatzArgs struct {
	Start int `salt:"start"`
}

// collatz returns the Collatz sequence from start, and the seconds that it took to work out.
func collatz(_ context.Context, _ *module.Env, a collatzArgs) (value.Value, error) {
	if a.Start < 1 {
		return nil, module.Invalidf("start must be 1 or more")
	}
	begin := time.Now()
	steps := value.NewList()
	halved := false // Python's division makes each later step a float
	for n := big.NewInt(int64(a.Start)); n.BitLen() > 1; {
		step := value.FromBig(new(big.Int).Set(n))
		if f, _ := value.AsFloat(step); halved {
			step = value.Float(f)
		}
		steps.Append(step)
		if n.Bit(0) == 0 {
			n, halved = n.Rsh(n, 1), true
		} else {
			n.Add(n.Mul(n, big.NewInt(3)), big.NewInt(1))
		}
	}
	return value.Tuple{steps, value.Float(time.Since(begin).Seconds())}, nil
}

type randomHashArgs struct {
	Size     int    `salt:"size,default=9999999999"`
	HashType string `salt:"hash_type,default=None"`
}

// randomHash returns the hash of a random number up to size. It is not fit for secrets.
func randomHash(_ context.Context, env *module.Env, a randomHashArgs) (value.Value, error) {
	if a.Size < 0 {
		return nil, module.Invalidf("size must not be negative")
	}
	if a.HashType == "" {
		a.HashType = env.Config.Str("hash_type")
	}
	hash, err := digest.Bytes(a.HashType, strconv.AppendUint(nil, rand.Uint64N(uint64(a.Size)+1), 10))
	return value.Str(hash), err
}

type providerArgs struct {
	Module string `salt:"module"`
}

// provider returns Salt's name for the code behind a built-in module on this host, such as aptpkg for pkg. It is
// empty for a module that is not available.
func provider(_ context.Context, env *module.Env, a providerArgs) (value.Value, error) {
	if len(env.Functions.Names(env, a.Module)) == 0 {
		return value.Str(""), nil
	}
	if file := env.Functions.SaltFile(env, a.Module); file != "" {
		return value.Str(file), nil
	}
	return nil, module.Errorf("test.provider knows only the modules that are built into Pinch, and '%s' is not", a.Module)
}
