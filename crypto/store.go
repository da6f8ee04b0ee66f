package crypto

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"pinch/internal/host"
)

const (
	privateKeyFile = "minion.pem"
	publicKeyFile  = "minion.pub"
)

// MinionKey returns the key pair in a minion's pki_dir. Files that are there, such as a Python minion's, are used
// as they are. Otherwise it makes a pair of the given size; processes that race to do so all get the same one.
func MinionKey(ctx context.Context, dir string, bits int) (*PrivateKey, error) {
	if key, err := loadKeyPair(dir); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(dir)), 0o755); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := host.Lock(ctx, filepath.Join(dir, ".keygen.lock"))
	if err != nil {
		return nil, err
	}
	defer lock.Unlock()
	if key, err := loadKeyPair(dir); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}

	key, err := generateKey(bits)
	if err != nil {
		return nil, err
	}
	// The private key comes last, so whoever finds it also finds the public key that belongs to it.
	if err := WritePublicKey(filepath.Join(dir, publicKeyFile), key.public); err != nil {
		return nil, err
	}
	return key, host.WriteFile(filepath.Join(dir, privateKeyFile), key.pem(), host.WriteOptions{Mode: 0o400, Fresh: true})
}

func loadKeyPair(dir string) (*PrivateKey, error) {
	privatePath, publicPath := filepath.Join(dir, privateKeyFile), filepath.Join(dir, publicKeyFile)
	text, err := os.ReadFile(privatePath)
	if err != nil {
		return nil, err
	}
	key, err := parsePrivateKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", privatePath, err)
	}

	public, err := ReadPublicKey(publicPath)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		_ = WritePublicKey(publicPath, key.public) // only a convenience for key.finger and for a Python minion
	case err != nil:
		return nil, err
	case !public.Equal(key.public):
		return nil, fmt.Errorf("%s does not belong to %s: remove it to have it made again", publicPath, privatePath)
	default:
		key.public = public
	}
	return key, nil
}

// ReadPublicKey reads a PEM file.
func ReadPublicKey(path string) (*PublicKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := ParsePublicKey(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// WritePublicKey writes a PEM file atomically.
func WritePublicKey(path string, key *PublicKey) error {
	return host.WriteFile(path, []byte(key.text+"\n"), host.WriteOptions{NewMode: 0o644})
}
