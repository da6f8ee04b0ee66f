package transport

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"

	"pinch/crypto"
	"pinch/internal/config"
	"pinch/internal/value"
)

const defaultMasterPort = 4506

// Options are the settings of a Client. ID, Master and PKIDir are required; the rest have Salt's defaults.
type Options struct {
	ID string
	// Master is a name or address, with or without a port. MasterPort applies when it has none.
	Master     string
	MasterPort int
	// PublishPort overrides the port that the master names.
	PublishPort int
	IPv4Only    bool

	// SourceInterface or SourceAddress, and the ports, bind the local end of each connection.
	SourceInterface, SourceAddress       string
	SourceRequestPort, SourcePublishPort int
	// KeepAlive tunes TCP keepalive. Fields that are not positive get values that find a dead link within a minute.
	KeepAlive net.KeepAliveConfig

	PKIDir string
	// LockDir holds the lock that lets one process at a time sign in. It defaults to PKIDir.
	LockDir    string
	KeySize    int
	Encryption crypto.Encryption
	Signing    crypto.Signing

	// MasterFinger, if set, is the fingerprint under HashType that the master's key must have.
	MasterFinger, HashType string
	// MasterSignKey, if set, names the file in PKIDir whose key must have signed a new master key,
	// or with AlwaysVerifyMaster any master key.
	MasterSignKey      string
	AlwaysVerifyMaster bool
	// OpenMode lets any master key replace the pinned one.
	OpenMode       bool
	VerifyJobs     bool // sign_pub_messages
	SignReturns    bool // minion_sign_messages
	AutosignGrains *value.Dict

	SignInTimeout, RequestTimeout time.Duration
	// RequestTries is how often a request that only reads is sent before ErrNoAnswer.
	RequestTries int
	// MaxMessageSize bounds one message from the master, in bytes.
	MaxMessageSize int

	// Session is what another client's Session returned. It spares this one from signing in.
	Session *value.Dict
	// OnSignIn, if set, is called after each sign-in that succeeds.
	OnSignIn func()
	Log      *slog.Logger

	// allowUnsigned admits a master that speaks version 1. Only the operator's configuration can set it.
	allowUnsigned bool
	dryRun        bool // write no file
}

// OptionsFrom reads the options for one master from a minion's configuration.
func OptionsFrom(cfg *config.Config, master string, grains *value.Dict, log *slog.Logger) Options {
	opts := Options{
		ID:                cfg.Str("id"),
		Master:            master,
		MasterPort:        cfg.Int("master_port"),
		IPv4Only:          cfg.Get("ipv6") == value.False,
		SourceInterface:   cfg.Str("source_interface_name"),
		SourceAddress:     cmp.Or(cfg.Str("source_address"), cfg.Str("source_ip")),
		SourceRequestPort: cfg.Int("source_ret_port"),
		SourcePublishPort: cfg.Int("source_publish_port"),
		KeepAlive: net.KeepAliveConfig{
			Enable:   cfg.Get("tcp_keepalive") == nil || cfg.Bool("tcp_keepalive"),
			Idle:     min(cfg.Seconds("tcp_keepalive_idle"), keepAliveIdle),
			Interval: cfg.Seconds("tcp_keepalive_intvl"),
			Count:    cfg.Int("tcp_keepalive_cnt"),
		},
		PKIDir:             cfg.Str("pki_dir"),
		LockDir:            cfg.Str("cachedir"),
		KeySize:            cfg.Int("keysize"),
		Encryption:         crypto.Encryption(cfg.Str("encryption_algorithm")),
		Signing:            crypto.Signing(cfg.Str("signing_algorithm")),
		HashType:           cfg.Str("hash_type"),
		AlwaysVerifyMaster: cfg.Bool("always_verify_signature"),
		OpenMode:           cfg.Bool("open_mode"),
		VerifyJobs:         cfg.Bool("sign_pub_messages"),
		SignReturns:        cfg.Bool("minion_sign_messages"),
		// One long wait stands for Salt's several short ones: two sign-ins in flight can wedge a master.
		SignInTimeout:  cfg.Seconds("auth_timeout") * time.Duration(max(cfg.Int("auth_tries"), 1)),
		RequestTimeout: cfg.Seconds("request_channel_timeout"),
		RequestTries:   cfg.Int("request_channel_tries"),
		MaxMessageSize: cfg.Int("max_message_size"),
		Log:            log,
		allowUnsigned:  cfg.Bool("allow_unsigned_master"),
	}
	if port := cfg.Int("publish_port"); port != defaultMasterPort { // Salt reads that value as "not set"
		opts.PublishPort = port
	}
	if cfg.Bool("master_finger") {
		opts.MasterFinger = cfg.Str("master_finger")
	}
	if cfg.Bool("verify_master_pubkey_sign") {
		opts.MasterSignKey = cmp.Or(cfg.Str("master_sign_key_name"), "master_sign") + ".pub"
	}
	if names := cfg.Strings("autosign_grains"); len(names) > 0 {
		opts.AutosignGrains = value.NewDict()
		for _, name := range names {
			opts.AutosignGrains.Set(name, grains.Get(name))
		}
	}
	return opts
}

// complete fills in the defaults, splits the port off Master and checks the result.
func (o *Options) complete() error {
	o.MasterPort = cmp.Or(o.MasterPort, defaultMasterPort)
	o.LockDir = cmp.Or(o.LockDir, o.PKIDir)
	o.Encryption = cmp.Or(o.Encryption, crypto.OAEPSHA1)
	o.Signing = cmp.Or(o.Signing, crypto.PKCS1v15SHA1)
	o.HashType = cmp.Or(o.HashType, "sha256")
	o.SignInTimeout = positiveOr(o.SignInTimeout, 35*time.Second)
	o.RequestTimeout = positiveOr(o.RequestTimeout, time.Minute)
	o.RequestTries = positiveOr(o.RequestTries, 3)
	o.MaxMessageSize = positiveOr(o.MaxMessageSize, 128<<20)
	o.KeepAlive = net.KeepAliveConfig{
		Enable:   o.KeepAlive.Enable,
		Idle:     positiveOr(o.KeepAlive.Idle, keepAliveIdle),
		Interval: positiveOr(o.KeepAlive.Interval, keepAliveInterval),
		Count:    positiveOr(o.KeepAlive.Count, keepAliveCount),
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}

	if name, port, err := net.SplitHostPort(o.Master); err == nil {
		o.Master = name
		o.MasterPort, _ = strconv.Atoi(port)
	}
	o.Master = strings.Trim(o.Master, "[]")
	switch {
	case o.ID == "", o.Master == "", o.PKIDir == "":
		return errors.New("id, master and pki_dir must all be set")
	case o.MasterPort < 1 || o.MasterPort > 65535:
		return fmt.Errorf("the port of master %s must be a number from 1 to 65535", o.Master)
	}
	return errors.Join(o.Encryption.Check(), o.Signing.Check())
}

func positiveOr[T int | time.Duration](n, fallback T) T {
	if n > 0 {
		return n
	}
	return fallback
}
