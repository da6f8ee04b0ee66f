package host

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAccountsInFiles(t *testing.T) {
	ctx, accounts := t.Context(), &Accounts{Root: t.TempDir()}
	passwd := filepath.Join(accounts.Root, "etc/passwd")
	must(t, os.Mkdir(filepath.Dir(passwd), 0o755))
	must(t, os.WriteFile(passwd, []byte("# note\n+::::::\nbroken\nann:x:10:20:Ann,1:/home/ann:/bin/sh\n7:x:11:20:::"), 0o644))
	must(t, os.WriteFile(filepath.Join(accounts.Root, "etc/group"), []byte("staff:x:20:\nops:x:30:bob,ann\n"), 0o644))

	ann, _ := accounts.User(ctx, "ann")
	if want := (User{"ann", "x", 10, 20, "Ann,1", "/home/ann", "/bin/sh"}); ann != want || len(accounts.Users(ctx)) != 2 {
		t.Errorf("got %+v among %+v", ann, accounts.Users(ctx))
	}
	if got := accounts.GroupIDs(ctx, ann); !slices.Equal(got, []int{20, 30}) {
		t.Errorf("groups: got %v", got)
	}
	for text, want := range map[string]int{"ann": 10, "7": 11, "377000001": 377000001, "bob": -1, "": -1, "-1": -1, "4294967295": -1} {
		if got, ok := accounts.UID(ctx, text); ok != (want >= 0) || ok && got != want {
			t.Errorf("uid of %q: got %d, %v", text, got, ok)
		}
	}
	if name, named := accounts.UserName(ctx, 377000001); named || name != "377000001" {
		t.Errorf("a nameless uid: got %q, %v", name, named)
	}
	must(t, os.WriteFile(passwd, []byte("bob:x:12:20:::\n"), 0o644))
	if _, ok := accounts.User(ctx, "bob"); !ok {
		t.Error("a new user was not seen")
	}
}

func TestAccountsInTheNameService(t *testing.T) {
	ctx, accounts, dir := t.Context(), &Accounts{}, t.TempDir()
	const getent = `#!/bin/sh
[ -e "$0.joined" ] || exit 2
case "$*" in
"passwd dirk" | "passwd 377000001") echo "dirk:*:377000001:377000002::/home/dirk:/bin/sh" ;;
"initgroups dirk") echo "dirk      377000003 377000002" ;;
*) exit 2 ;;
esac`
	must(t, os.WriteFile(filepath.Join(dir, "getent"), []byte(getent), 0o755))
	t.Setenv("PATH", dir)

	if _, ok := accounts.User(ctx, "dirk"); ok {
		t.Fatal("found a user before the directory was joined")
	}
	_, err := Tool(ctx, "touch", filepath.Join(dir, "getent.joined"))
	must(t, err)
	dirk, _ := accounts.Resolve(ctx, "377000001")
	if _, ok := accounts.User(ctx, "dirk"); !ok || dirk.Name != "dirk" {
		t.Fatalf("after joining: got %v, %+v", ok, dirk)
	}
	if got := accounts.GroupIDs(ctx, dirk); !slices.Equal(got, []int{377000002, 377000003}) {
		t.Errorf("groups: got %v", got)
	}
	if user, ok := accounts.User(ctx, "377000001"); ok {
		t.Errorf("a number was taken for the name of %+v", user)
	}
}
