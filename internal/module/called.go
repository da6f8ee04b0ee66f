package module

import "context"

type calledKey struct{}

// WithCalled records the name of the function that the job itself calls, whose return goes to the user.
func WithCalled(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, calledKey{}, name)
}

// Called returns the name that WithCalled recorded, or "".
func Called(ctx context.Context) string {
	name, _ := ctx.Value(calledKey{}).(string)
	return name
}
