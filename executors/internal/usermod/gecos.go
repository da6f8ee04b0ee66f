package usermod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/shadowutils"
	"pinch/internal/value"
)

// gecos is the comment of a user's entry, split at its commas.
type gecos [5]string

const (
	fullName = iota
	roomNumber
	workPhone
	homePhone
	otherDetails
)

func parseGecos(comment string) (g gecos) {
	copy(g[:], strings.SplitN(comment, ",", len(g)))
	return g
}

func (g gecos) String() string { return strings.TrimRight(strings.Join(g[:], ","), ",") }

func setDetail(ctx context.Context, env *module.Env, root, name string, field int, text string) (value.Value, error) {
	system := shadowutils.At(env, root)
	user, ok := system.User(ctx, name)
	if !ok {
		return nil, noSuchUser(name)
	}
	details := parseGecos(user.Gecos)
	if details[field] == text {
		return value.True, nil
	}
	details[field] = text
	done, err := system.Run(ctx, "usermod", name, "-c", details.String())
	return value.Bool(done && parseGecos(details.String())[field] == text), err
}

type chfullnameArgs struct {
	nameParam
	Text string `salt:"fullname"`
	rootParam
}

// chfullname sets a user's full name.
func chfullname(ctx context.Context, env *module.Env, a chfullnameArgs) (value.Value, error) {
	return setDetail(ctx, env, a.Root, a.Name, fullName, a.Text)
}

type chroomnumberArgs struct {
	nameParam
	Text string `salt:"roomnumber"`
	rootParam
}

// chroomnumber sets a user's room number.
func chroomnumber(ctx context.Context, env *module.Env, a chroomnumberArgs) (value.Value, error) {
	return setDetail(ctx, env, a.Root, a.Name, roomNumber, a.Text)
}

type chworkphoneArgs struct {
	nameParam
	Text string `salt:"workphone"`
	rootParam
}

// chworkphone sets a user's work phone number.
func chworkphone(ctx context.Context, env *module.Env, a chworkphoneArgs) (value.Value, error) {
	return setDetail(ctx, env, a.Root, a.Name, workPhone, a.Text)
}

type chhomephoneArgs struct {
	nameParam
	Text string `salt:"homephone"`
	rootParam
}

// chhomephone sets a user's home phone number.
func chhomephone(ctx context.Context, env *module.Env, a chhomephoneArgs) (value.Value, error) {
	return setDetail(ctx, env, a.Root, a.Name, homePhone, a.Text)
}

type chotherArgs struct {
	nameParam
	Text string `salt:"other"`
	rootParam
}

// chother sets a user's last GECOS field.
func chother(ctx context.Context, env *module.Env, a chotherArgs) (value.Value, error) {
	return setDetail(ctx, env, a.Root, a.Name, otherDetails, a.Text)
}
