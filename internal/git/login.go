package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Login is a user and password for one web server. Git gets them from a credential helper, since a URL would show
// them in the arguments of git-remote-https.
type Login struct{ server, user, password string }

func (l Login) given() bool { return l.server != "" }

// Address is a remote's URL, with its credentials taken out.
type Address struct {
	URL   string
	Login Login
}

// ParseAddress splits the credentials off an http(s) URL. Any other text stays as it is.
func ParseAddress(text string) Address {
	scheme, rest, _ := strings.Cut(text, "://")
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(authority, "@")
	if at < 0 || !strings.EqualFold(scheme, "https") && !strings.EqualFold(scheme, "http") {
		return Address{URL: text}
	}
	user, password, _ := strings.Cut(authority[:at], ":")
	return Address{scheme + "://" + rest[at+1:], Login{scheme + "://" + authority[at+1:], unescape(user), unescape(password)}}
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil && !strings.ContainsAny(plain, "\r\n\x00") {
		return plain
	}
	return text
}

// HTTPS holds Salt's arguments for basic authentication.
type HTTPS struct {
	HTTPSUser string `salt:"https_user,default=None"`
	HTTPSPass string `salt:"https_pass,default=None"`
}

// Address joins a URL with the credentials, which replace any of its own.
func (h HTTPS) Address(text string) (Address, error) {
	address := ParseAddress(text)
	if h == (HTTPS{}) {
		return address, nil
	}
	rest, secure := strings.CutPrefix(address.URL, "https://")
	if !secure {
		return Address{}, module.Invalidf("Basic Auth only supported for HTTPS")
	}
	if strings.ContainsAny(h.HTTPSUser+h.HTTPSPass, "\r\n\x00") {
		return Address{}, module.Invalidf("https_user and https_pass cannot contain a line break")
	}
	server, _, _ := strings.Cut(rest, "/")
	address.Login = Login{"https://" + server, h.HTTPSUser, h.HTTPSPass}
	return address, nil
}

// String is the URL as Salt shows it.
func (a Address) String() string {
	if a.Login.given() {
		return strings.Replace(a.URL, "://", "://<redacted>@", 1)
	}
	return a.URL
}

// helpers returns the values for credential.helper. An empty one sets aside the user's own helpers, which may
// still supply the password where we have only a name.
func (l Login) helpers(ours string) []string {
	if l.password == "" {
		return []string{ours}
	}
	return []string{"", ours}
}

// offer puts the login into an environment, and returns the options that make git read it there.
func (l Login) offer(environment *value.Dict) (options []string) {
	if !l.given() {
		return nil
	}
	environment.Set("PINCH_GIT_LOGIN", "username="+l.user+"\npassword="+l.password)
	for _, helper := range l.helpers(`!f() { test "$1" != get || printf '%s\n' "$PINCH_GIT_LOGIN"; }; f`) {
		options = append(options, "-c", "credential."+l.server+".helper="+helper)
	}
	return options
}

// Remember keeps the credentials of a URL in a private file in the git folder, so that a plain "git pull" works.
func (r Repo) Remember(ctx context.Context, a Address) error {
	if !a.Login.given() {
		return nil
	}
	id := sha256.Sum256([]byte(a.URL))
	store := fmt.Sprintf(`git credential-store --file="$(git rev-parse --git-common-dir)/credentials-%x"`, id[:6])
	key := "credential." + a.URL + ".helper"
	if err := r.SetConfig(ctx, false, key, a.Login.helpers("!"+store)); err != nil {
		return err
	}
	// Git writes the file itself, as the repository's user. An alias is the way to give it a pipe.
	protocol, server, _ := strings.Cut(a.Login.server, "://")
	r.Login, r.Options = a.Login, []string{"-c", `alias.remember=!f() { printf 'protocol=%s\nhost=%s\n%s\n' "$1" "$2" "$PINCH_GIT_LOGIN" | ` + store + " store; }; f"}
	return r.Do(ctx, "remember", protocol, server)
}
