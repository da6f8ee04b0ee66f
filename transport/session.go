package transport

import (
	"errors"
	"time"

	"pinch/crypto"
	"pinch/internal/value"
)

const sessionFormat = value.Int(1)

// session is the outcome of one sign-in. It never changes.
type session struct {
	// fields is the form that is handed to other processes: format, protocol, aes, session, tok, master_key
	// and publish_port.
	fields             *value.Dict
	jobKey, requestKey *crypto.SharedKey
	// began is when the sign-in was sent; it is zero in a session that was handed over.
	began time.Time
}

func sessionFrom(fields *value.Dict) (*session, error) {
	if fields.Get("format") != sessionFormat {
		return nil, errors.New("unknown session format")
	}
	s := &session{fields: fields.Copy()}
	var err error
	if s.jobKey, err = crypto.ParseSharedKey(fields.GetStr("aes")); err != nil {
		return nil, err
	}
	s.requestKey = s.jobKey
	if s.hasOwnKey() {
		s.requestKey, err = crypto.ParseSharedKey(fields.GetStr("session"))
	}
	return s, err
}

// hasOwnKey reports whether the master has a key for each minion, which came with version 3.
func (s *session) hasOwnKey() bool { return s.fields.GetStr("session") != "" }

// isUnsigned reports whether the master speaks version 1, which has no nonces and does not sign its replies.
func (s *session) isUnsigned() bool { return s.fields.Get("protocol") == value.Int(1) }

func (s *session) sameJobKey(other *session) bool {
	return s.fields.GetStr("aes") == other.fields.GetStr("aes")
}

func (s *session) publishPort() int {
	port, _ := value.AsInt(s.fields.Get("publish_port"))
	return int(port)
}

// verify checks a signature of the master that this session is with.
func (s *session) verify(scheme crypto.Signing, message, signature []byte) error {
	key, err := crypto.ParsePublicKey(s.fields.GetStr("master_key"))
	if err != nil {
		return err
	}
	return key.Verify(scheme, message, signature)
}
