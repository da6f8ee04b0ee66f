package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"pinch/crypto"
	"pinch/grains"
	"pinch/internal/value"
	"pinch/transport"
)

// visit is what came of trying one master.
type visit struct {
	*exam
	transport.Diagnosis
}

func (e *exam) checkMaster(ctx context.Context, master string) Report {
	var report Report
	if diagnosis, err := e.diagnose(ctx, master); err != nil {
		report = Report{failed("config", sentence(err), "Change the setting, and then restart the minion.")}
	} else {
		report = visit{e, diagnosis}.findings()
	}
	report = append(report, e.checkLink(master))
	for i := range report {
		report[i].Master = master
	}
	return report
}

func (e *exam) diagnose(ctx context.Context, master string) (transport.Diagnosis, error) {
	known := value.NewDict()
	if e.Config.Bool("autosign_grains") {
		known, _ = grains.Collect(ctx, e.Config, e.Log, nil) // it fails only on a config that Inspect would have refused
	}
	changes := value.DictOf("auth_timeout", e.Timeout.Seconds(), "auth_tries", 1)
	if e.daemon.PID != 0 || e.PythonMinion(e.Config.Str("pidfile")) != 0 {
		changes.Update(value.DictOf("source_ret_port", 0, "source_publish_port", 0)) // those are the daemon's
	}
	return transport.Diagnose(ctx, e.Config.With(changes), transport.Options{Master: master, Grains: known})
}

func sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

func (v visit) findings() Report {
	if v.LookUpErr != nil {
		return Report{failed("name", fmt.Sprintf("The master's name does not resolve: %s.", v.LookUpErr),
			"Check the setting 'master', and this host's DNS servers and hosts file.")}
	}
	return Report{v.name(), v.requestPort(), v.publishPort(), v.key(), v.fingerprint(), v.protocol(), v.clock(), v.filtering()}
}

func (v visit) name() Finding {
	var addresses []string
	for _, address := range v.Addresses {
		addresses = append(addresses, address.String())
	}
	return ok("name", "The master is at "+strings.Join(addresses, ", ")+".")
}

func checkPort(check string, port int, err error, setting string) Finding {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return failed(check, fmt.Sprintf("Nothing answers on port %d.", port),
			"A firewall may be dropping the packets, or the master is down or hung. Open that TCP port from this host to the master.")
	case err != nil:
		return failed(check, sentence(err),
			fmt.Sprintf("Check that salt-master runs there and listens on port %d, that no firewall refuses it, and the setting '%s'.", port, setting))
	}
	return ok(check, fmt.Sprintf("Port %d answers.", port))
}

func (v visit) requestPort() Finding {
	return checkPort("request_port", v.RequestPort, v.ConnectErr, "master_port")
}

func (v visit) publishPort() Finding {
	if v.PublishPort == 0 {
		return skipped("publish_port", "The master names this port only to a minion that it lets in.")
	}
	return checkPort("publish_port", v.PublishPort, v.SubscribeErr, "publish_port")
}

const notSignedIn = "This takes a sign-in."

func (v visit) signInFailedBy(causes ...error) bool {
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(v.SignInErr, cause) })
}

// signInFailure splits the transport's error, which has the form "what happened: what to do".
func (v visit) signInFailure(check string) Finding {
	what, advice, found := strings.Cut(v.SignInErr.Error(), ": ")
	if !found {
		return failed(check, sentence(v.SignInErr), "")
	}
	return failed(check, sentence(errors.New(what)), sentence(errors.New(advice)))
}

func (v visit) distrusted() bool {
	return v.signInFailedBy(transport.ErrMasterKeyChanged, transport.ErrFingerMismatch, transport.ErrUntrusted)
}

func (v visit) misunderstood() bool {
	return v.signInFailedBy(transport.ErrRefused, transport.ErrNoAnswer, transport.ErrNotDelivered) ||
		(v.distrusted() && strings.Contains(v.SignInErr.Error(), "(protocol 1)"))
}

func (v visit) key() Finding {
	switch {
	case v.Protocol != 0:
		return ok("key", "The master has accepted this minion's key"+v.ownFinger()+".")
	case v.SignInErr == nil, v.distrusted(), v.misunderstood():
		return skipped("key", notSignedIn)
	case v.signInFailedBy(transport.ErrKeyPending, transport.ErrKeyRejected, transport.ErrMasterFull):
		return v.signInFailure("key")
	case v.signInFailedBy(fs.ErrNotExist):
		return failed("key", "This minion has no key pair in "+v.Config.Str("pki_dir")+".", "The daemon makes what is missing when it starts. Then accept the key on the master.")
	}
	return failed("key", sentence(v.SignInErr), asRootOr(v.SignInErr, "Restore the file. If you remove the minion's own key instead, the master must accept a new one."))
}

func (v visit) ownFinger() string {
	key, err := crypto.ReadPublicKey(filepath.Join(v.Config.Str("pki_dir"), "minion.pub"))
	if err != nil {
		return ""
	}
	finger, _ := key.Fingerprint(v.Config.Str("hash_type"))
	return ", " + finger
}

func (v visit) fingerprint() Finding {
	switch {
	case v.distrusted() && !v.misunderstood():
		return v.signInFailure("fingerprint")
	case v.Protocol == 0:
		return skipped("fingerprint", notSignedIn)
	case v.Config.Bool("master_finger"):
		return ok("fingerprint", "The master's key matches master_finger.")
	}
	return ok("fingerprint", "The master's key is "+v.MasterFinger+".")
}

func (v visit) protocol() Finding {
	const seeMaster = "See the master's log; it may be overloaded or hung."
	switch {
	case v.signInFailedBy(transport.ErrNoAnswer, transport.ErrNotDelivered):
		return failed("protocol", fmt.Sprintf("The sign-in came to nothing: %s.", v.SignInErr), seeMaster)
	case v.misunderstood():
		return v.signInFailure("protocol")
	case v.Protocol == 0:
		return skipped("protocol", notSignedIn)
	case v.RequestErr != nil && !v.Stale:
		return failed("protocol", fmt.Sprintf("The master lets this minion in, but a request failed: %s.", v.RequestErr), seeMaster)
	case v.Protocol == 1:
		return warning("protocol", "The master speaks version 1, and does not sign its replies.", "Upgrade the master.")
	}
	return ok("protocol", fmt.Sprintf("The master speaks version %d.", v.Protocol))
}

func (v visit) clock() Finding {
	switch {
	case v.Stale:
		return failed("clock", "The master refuses fresh requests, as it does when this host's clock is behind its own by more than request_server_ttl.",
			"Set both clocks. If they agree, restart the master: its workers have lost track of this minion's session key.")
	case v.Protocol == 0 || v.RequestErr != nil:
		return skipped("clock", "This takes an answer to a request.")
	}
	return ok("clock", "The master does not find this host's requests too old.")
}

func (v visit) filtering() Finding {
	if v.PublishPort == 0 || v.SubscribeErr != nil {
		return skipped("filtering", "This takes the publish port.")
	}
	return ok("filtering", "Pinch hears jobs whether the master has zmq_filtering on or off; this host's setting plays no part.")
}
