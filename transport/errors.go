package transport

import "errors"

// What became of a request. Each error of Request and Pillar matches one of these, unless the fields cannot be packed.
var (
	// ErrNotDelivered says that the master has not acted on the request, so it is safe to send again later.
	// If signing in is what failed, the error also matches one of SignIn's.
	ErrNotDelivered = errors.New("the request did not get through to the master")
	// ErrNoAnswer says that the request was sent, and the master may or may not have acted on it.
	ErrNoAnswer = errors.New("no valid answer from the master")
	// ErrRefused says that the master got the request and would not, or could not, carry it out.
	ErrRefused = errors.New("the master refused the request")
)

// Why a master that answered did not let us in. SignIn adds what the operator should do.
var (
	ErrKeyPending       = errors.New("the master has not accepted this minion's key yet")
	ErrKeyRejected      = errors.New("the master has rejected or denied this minion's key")
	ErrMasterFull       = errors.New("the master has reached its max_minions")
	ErrMasterKeyChanged = errors.New("the master's key has changed")
	ErrFingerMismatch   = errors.New("the master's key does not match master_finger")
	// ErrUntrusted covers every other failed check of a sign-in reply.
	ErrUntrusted = errors.New("the master's sign-in reply cannot be trusted")
)

// masterAway reports whether err comes from a master that could not be asked, rather than from its verdict.
func masterAway(err error) bool {
	return errors.Is(err, ErrNotDelivered) || errors.Is(err, ErrNoAnswer)
}
