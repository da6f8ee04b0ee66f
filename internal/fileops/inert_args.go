package fileops

import "pinch/internal/module"

// Signers are the arguments with which Salt checks GPG signatures. Pinch cannot, so each fails when it is set:
// an unchecked file must never pass for a checked one.
type Signers struct {
	_ module.Unsupported `salt:"source_hash_sig,default=None"`
	_ module.Unsupported `salt:"signed_by_any,default=None"`
	_ module.Unsupported `salt:"signed_by_all,default=None"`
	_ module.Unsupported `salt:"keyring,default=None"`
	_ module.Unsupported `salt:"gnupghome,default=None"`
}

// SigBackend is the one argument of Signers that Salt has elsewhere in its signatures.
type SigBackend struct {
	_ module.Unsupported `salt:"sig_backend,default=gpg"`
}

// SELinux are the parts of a context, which Pinch cannot manage.
type SELinux struct {
	_ module.Unsupported `salt:"seuser,default=None"`
	_ module.Unsupported `salt:"serole,default=None"`
	_ module.Unsupported `salt:"setype,default=None"`
	_ module.Unsupported `salt:"serange,default=None"`
}
