package crypto

import (
	"bytes"
	"errors"
	"math/big"
)

// SignX931 signs a short message with raw RSA and X9.31 padding, which crypto/rsa lacks.
// It does not run in constant time, so it must never see a message that a peer chose.
func (k *PrivateKey) SignX931(message []byte) ([]byte, error) {
	block, err := x931Block(k.key.Size(), message)
	if err != nil {
		return nil, err
	}
	signature := new(big.Int).Exp(block, k.key.D, k.key.N)
	if mirrored := new(big.Int).Sub(k.key.N, signature); mirrored.Cmp(signature) < 0 {
		signature = mirrored
	}
	return signature.FillBytes(make([]byte, k.key.Size())), nil
}

// VerifyX931 fails unless signature is what SignX931 gives for message.
func (k *PublicKey) VerifyX931(message, signature []byte) error {
	want, err := x931Block(k.key.Size(), message)
	if err != nil {
		return err
	}
	got := new(big.Int).SetBytes(signature)
	if got.Cmp(k.key.N) >= 0 {
		return errBadSignature
	}
	got.Exp(got, big.NewInt(int64(k.key.E)), k.key.N)
	if got.Cmp(want) != 0 && got.Sub(k.key.N, got).Cmp(want) != 0 {
		return errBadSignature
	}
	return nil
}

// x931Block pads message to size bytes: 6B BB..BB BA, the message, CC.
func x931Block(size int, message []byte) (*big.Int, error) {
	start := size - len(message) - 1
	if start < 2 {
		return nil, errors.New("the message is too long for the RSA key")
	}
	block := bytes.Repeat([]byte{0xBB}, size)
	block[0], block[start-1], block[size-1] = 0x6B, 0xBA, 0xCC
	copy(block[start:], message)
	return new(big.Int).SetBytes(block), nil
}
