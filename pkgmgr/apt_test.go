package pkgmgr

import "testing"

func TestLockErrorOfAScriptIsNoReasonToWait(t *testing.T) {
	const locked = "E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 7 (apt-get)\n"
	for stderr, want := range map[string]bool{
		locked: true,
		locked + "dpkg: error processing package demo (--configure):\n": false,
	} {
		if got := aptInvocation().lockedOut(Result{Stderr: stderr}); got != want {
			t.Errorf("%q gives %v, want %v", stderr, got, want)
		}
	}
}
