// Package logmod is Salt's log module, with which templates write to the minion's log.
package logmod

import (
	"context"
	"log/slog"

	"pinch/internal/logging"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("critical", logCritical),
		module.Def("debug", logDebug),
		module.Def("error", logError),
		module.Def("exception", logError),
		module.Def("info", logInfo),
		module.Def("warning", logWarning),
	}
}

type logArgs struct {
	Message value.Value `salt:"message"`
}

func write(ctx context.Context, env *module.Env, level slog.Level, message value.Value) (value.Value, error) {
	if env.Log.Enabled(ctx, level) {
		env.Log.Log(ctx, level, value.String(message))
	}
	return value.True, nil
}

// logDebug writes a message to the log at the level debug.
func logDebug(ctx context.Context, env *module.Env, a logArgs) (value.Value, error) {
	return write(ctx, env, slog.LevelDebug, a.Message)
}

// logInfo writes a message to the log at the level info.
func logInfo(ctx context.Context, env *module.Env, a logArgs) (value.Value, error) {
	return write(ctx, env, slog.LevelInfo, a.Message)
}

// logWarning writes a message to the log at the level warning.
func logWarning(ctx context.Context, env *module.Env, a logArgs) (value.Value, error) {
	return write(ctx, env, slog.LevelWarn, a.Message)
}

// logError writes a message to the log at the level error.
func logError(ctx context.Context, env *module.Env, a logArgs) (value.Value, error) {
	return write(ctx, env, slog.LevelError, a.Message)
}

// logCritical writes a message to the log at the level critical.
func logCritical(ctx context.Context, env *module.Env, a logArgs) (value.Value, error) {
	return write(ctx, env, logging.LevelCritical, a.Message)
}
