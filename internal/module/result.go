package module

import (
	"fmt"
	"strings"

	"pinch/internal/value"
)

// Outcome is a state's "result".
type Outcome int

// The outcomes, which Salt writes as False, True and None.
const (
	Failure Outcome = iota
	Success
	WouldChange
)

// Result is what a state function returns.
type Result struct {
	Outcome Outcome
	Comment string
	Changes *value.Dict // nil means none
	// Extra holds further keys, such as "warnings". A "name" here replaces the one that the state was called with.
	Extra *value.Dict
}

// Unchanged says that the host was already as it should be.
func Unchanged(comment string) Result { return Result{Outcome: Success, Comment: comment} }

// Pending says what a real run would change.
func Pending(comment string, changes *value.Dict) Result {
	return Result{Outcome: WouldChange, Comment: comment, Changes: changes}
}

// Changed says what the state did.
func Changed(comment string, changes *value.Dict) Result {
	return Result{Outcome: Success, Comment: comment, Changes: changes}
}

// Failed says why the state could not do its work.
func Failed(comment string) Result { return Result{Outcome: Failure, Comment: comment} }

// Failedf is Failed with a format.
func Failedf(format string, args ...any) Result { return Failed(fmt.Sprintf(format, args...)) }

// WithChanges returns r with the changes, for a state that fails after making some.
func (r Result) WithChanges(changes *value.Dict) Result {
	r.Changes = changes
	return r
}

// With returns r with one further key.
func (r Result) With(key string, v any) Result {
	r.Extra = r.Extra.Copy()
	r.Extra.Set(key, v)
	return r
}

// Dict returns r in Salt's form.
func (r Result) Dict() *value.Dict {
	var outcome value.Value = value.Bool(r.Outcome == Success)
	if r.Outcome == WouldChange {
		outcome = value.None
	}
	d := value.DictOf("name", nil, "changes", r.Changes, "result", outcome, "comment", r.Comment)
	d.Update(r.Extra)
	return d
}

// ResultFrom reads a state's return back from Salt's form. A list of comments becomes lines.
func ResultFrom(ret value.Value) (Result, error) {
	d, ok := ret.(*value.Dict)
	if !ok {
		return Result{}, fmt.Errorf("a state must return a dictionary, not %s", value.TypeName(ret))
	}
	r := Result{Changes: d.GetDict("changes"), Extra: d.Copy()}
	r.Comment = strings.Join(value.Strings(r.Extra.Delete("comment")), "\n")
	r.Extra.Delete("changes")
	if outcome := r.Extra.Delete("result"); value.IsNone(outcome) {
		r.Outcome = WouldChange
	} else if value.Truth(outcome) {
		r.Outcome = Success
	}
	return r, nil
}
