package transport

import (
	"testing"
	"time"

	"pinch/crypto"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// FuzzPublication holds that no message is a job unless it is sealed with the job key, and that none is a job twice.
func FuzzPublication(f *testing.F) {
	for _, seed := range []*value.Dict{
		value.DictOf("jid", "1", "serial", 1), value.DictOf("serial", "1"), value.DictOf("serial", -1),
		value.DictOf("enc", "aes", "load", make([]byte, 64)), value.DictOf("enc", "clear", "load", value.DictOf("jid", "1")),
	} {
		f.Add(sure(msgpack.Marshal(seed)))
	}
	aes := newKeyString()
	keys := &session{fields: value.DictOf("aes", aes), jobKey: sure(crypto.ParseSharedKey(aes)), began: time.Now()}
	client := new(Client)
	client.session.Store(keys)
	f.Fuzz(func(t *testing.T, data []byte) {
		jobs := &Subscription{client: client, keys: keys, life: t.Context(), refusal: time.Now().Add(time.Hour)} // so it does not sign in
		isJob := func(payload []byte) bool {
			_, err := jobs.verify(t.Context(), publication{payload: payload, received: time.Now()})
			return err == nil
		}
		if isJob(data) {
			t.Error("it is a job without the key")
		}
		sealed := sure(msgpack.Marshal(value.DictOf("enc", "aes", "load", keys.jobKey.Seal(data))))
		load, err := msgpack.UnmarshalDict(data)
		serial, numbered := value.AsInt(load.Get("serial"))
		if got := isJob(sealed); got != (err == nil && (!numbered || serial > 0)) {
			t.Errorf("sealed, it is a job: %v", got)
		}
		if isJob(sealed) {
			t.Error("its replay is a job")
		}
	})
}
