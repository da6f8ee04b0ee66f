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

// settings are what a Client takes from the minion's configuration. Only id, master and pkiDir have no default.
type settings struct {
	id string
	// master is a name or address, with or without a port. masterPort applies when it has none.
	master     string
	masterPort int
	// publishPort overrides the port that the master names.
	publishPort int
	ipv4Only    bool

	// sourceInterface or sourceAddress, and the ports, bind the local end of each connection.
	sourceInterface, sourceAddress       string
	sourceRequestPort, sourcePublishPort int
	// keepAlive tunes TCP keepalive. Fields that are not positive get values that find a dead link within a minute.
	keepAlive net.KeepAliveConfig

	pkiDir string
	// lockDir holds the lock that lets one process at a time sign in. It defaults to pkiDir.
	lockDir    string
	keySize    int
	encryption crypto.Encryption
	signing    crypto.Signing

	// masterFinger, if set, is the fingerprint under hashType that the master's key must have.
	masterFinger, hashType string
	// masterSignKey, if set, names the file in pkiDir whose key must have signed a new master key,
	// or with alwaysVerifyMaster any master key.
	masterSignKey      string
	alwaysVerifyMaster bool
	// openMode lets any master key replace the pinned one.
	openMode       bool
	verifyJobs     bool // sign_pub_messages
	signReturns    bool // minion_sign_messages
	autosignGrains *value.Dict

	signInTimeout, requestTimeout time.Duration
	// acceptanceWait is the pause between sign-ins while the master turns a subscriber away. After a rejection there
	// are none, unless retryRejected is set.
	acceptanceWait time.Duration
	retryRejected  bool
	// requestTries is how often a request that only reads is sent before ErrNoAnswer.
	requestTries int
	// maxMessageSize bounds one message from the master, in bytes.
	maxMessageSize int

	log *slog.Logger

	// allowUnsigned admits a master that speaks version 1.
	allowUnsigned bool
	dryRun        bool // write no file
}

func readSettings(cfg *config.Config, given Options) settings {
	opts := settings{
		id:                cfg.Str("id"),
		master:            given.Master,
		masterPort:        cfg.Int("master_port"),
		ipv4Only:          cfg.Get("ipv6") == value.False,
		sourceInterface:   cfg.Str("source_interface_name"),
		sourceAddress:     cmp.Or(cfg.Str("source_address"), cfg.Str("source_ip")),
		sourceRequestPort: cfg.Int("source_ret_port"),
		sourcePublishPort: cfg.Int("source_publish_port"),
		keepAlive: net.KeepAliveConfig{
			Enable:   cfg.Get("tcp_keepalive") == nil || cfg.Bool("tcp_keepalive"),
			Idle:     min(cfg.Seconds("tcp_keepalive_idle"), keepAliveIdle),
			Interval: cfg.Seconds("tcp_keepalive_intvl"),
			Count:    cfg.Int("tcp_keepalive_cnt"),
		},
		pkiDir:             cfg.Str("pki_dir"),
		lockDir:            cfg.Str("cachedir"),
		keySize:            cfg.Int("keysize"),
		encryption:         crypto.Encryption(cfg.Str("encryption_algorithm")),
		signing:            crypto.Signing(cfg.Str("signing_algorithm")),
		hashType:           cfg.Str("hash_type"),
		alwaysVerifyMaster: cfg.Bool("always_verify_signature"),
		openMode:           cfg.Bool("open_mode"),
		verifyJobs:         cfg.Bool("sign_pub_messages"),
		signReturns:        cfg.Bool("minion_sign_messages"),
		// One long wait stands for Salt's several short ones: two sign-ins in flight can wedge a master.
		signInTimeout:  cfg.Seconds("auth_timeout") * time.Duration(max(cfg.Int("auth_tries"), 1)),
		requestTimeout: cfg.Seconds("request_channel_timeout"),
		acceptanceWait: cfg.Seconds("acceptance_wait_time"),
		retryRejected:  cfg.Bool("rejected_retry"),
		requestTries:   cfg.Int("request_channel_tries"),
		maxMessageSize: cfg.Int("max_message_size"),
		log:            given.Log,
		allowUnsigned:  cfg.Bool("allow_unsigned_master"),
	}
	if port := cfg.Int("publish_port"); port != defaultMasterPort { // Salt reads that value as "not set"
		opts.publishPort = port
	}
	if cfg.Bool("master_finger") {
		opts.masterFinger = cfg.Str("master_finger")
	}
	if cfg.Bool("verify_master_pubkey_sign") {
		opts.masterSignKey = cmp.Or(cfg.Str("master_sign_key_name"), "master_sign") + ".pub"
	}
	if names := cfg.Strings("autosign_grains"); len(names) > 0 {
		opts.autosignGrains = value.NewDict()
		for _, name := range names {
			opts.autosignGrains.Set(name, given.Grains.Get(name))
		}
	}
	return opts
}

// complete fills in the defaults, splits the port off master and checks the result.
func (o *settings) complete() error {
	o.masterPort = cmp.Or(o.masterPort, defaultMasterPort)
	o.lockDir = cmp.Or(o.lockDir, o.pkiDir)
	o.encryption = cmp.Or(o.encryption, crypto.OAEPSHA1)
	o.signing = cmp.Or(o.signing, crypto.PKCS1v15SHA1)
	o.hashType = cmp.Or(o.hashType, "sha256")
	o.signInTimeout = positiveOr(o.signInTimeout, 35*time.Second)
	o.requestTimeout = positiveOr(o.requestTimeout, time.Minute)
	o.acceptanceWait = max(o.acceptanceWait, 500*time.Millisecond)
	o.requestTries = positiveOr(o.requestTries, 3)
	o.maxMessageSize = positiveOr(o.maxMessageSize, 128<<20)
	o.keepAlive = net.KeepAliveConfig{
		Enable:   o.keepAlive.Enable,
		Idle:     positiveOr(o.keepAlive.Idle, keepAliveIdle),
		Interval: positiveOr(o.keepAlive.Interval, keepAliveInterval),
		Count:    positiveOr(o.keepAlive.Count, keepAliveCount),
	}
	if o.log == nil {
		o.log = slog.New(slog.DiscardHandler)
	}

	if name, port, err := net.SplitHostPort(o.master); err == nil {
		o.master = name
		o.masterPort, _ = strconv.Atoi(port)
	}
	o.master = strings.Trim(o.master, "[]")
	switch {
	case o.id == "", o.master == "", o.pkiDir == "":
		return errors.New("id, master and pki_dir must all be set")
	case o.masterPort < 1 || o.masterPort > 65535:
		return fmt.Errorf("the port of master %s must be a number from 1 to 65535", o.master)
	}
	return nil
}

func positiveOr[T int | time.Duration](n, fallback T) T {
	if n > 0 {
		return n
	}
	return fallback
}
