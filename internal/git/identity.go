package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/source"
)

// sshCommand has Salt's options, by which a host key that is not known is accepted.
func sshCommand(identity string) string {
	return "ssh -oStrictHostKeyChecking=no -oBatchMode=yes -i " + host.Quote(identity)
}

func (r Repo) runWithIdentities(ctx context.Context, args []string) (string, error) {
	var complaints, missing []string
	for _, identity := range r.Identities {
		out, err := r.runWithIdentity(ctx, args, identity)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, identity)
		case Code(err) > 0:
			complaints = append(complaints, Reason(err))
		default:
			return out, err
		}
	}
	message := strings.Join(complaints, "\n")
	if len(missing) > 0 {
		message = strings.TrimLeft(message+"\n\nThe following identity file(s) were not found: "+strings.Join(missing, ", "), "\n")
	}
	return "", module.Errorf("Unable to authenticate using identity file:\n\n%s", message)
}

func (r Repo) runWithIdentity(ctx context.Context, args []string, identity string) (string, error) {
	if source.Parse(identity).Scheme != source.Salt {
		if _, err := os.Stat(identity); err != nil {
			return "", err
		}
		return r.run(ctx, args, identity)
	}
	cached, err := source.Cache(ctx, r.Env, identity, r.Saltenv)
	if err != nil {
		return "", err
	}
	// ssh wants a key that only its user can read.
	dir, err := os.MkdirTemp("", "pinch-git-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	key := filepath.Join(dir, "identity")
	opts := host.WriteOptions{Mode: 0o600, Owner: r.owner(ctx), NoSync: true}
	if err := errors.Join(fileops.CopyFile(cached, key, opts), os.Chmod(dir, 0o711)); err != nil {
		return "", err
	}
	return r.run(ctx, args, key)
}

func (r Repo) owner(ctx context.Context) *host.Ownership {
	if r.User == "" {
		return nil
	}
	user, known := r.Env.Accounts.Resolve(ctx, r.User)
	if !known {
		return nil
	}
	return &host.Ownership{UID: user.UID, GID: user.GID}
}
