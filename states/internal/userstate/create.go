package userstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

func (u *account) create(ctx context.Context) (module.Result, error) {
	if u.env.Test {
		return module.Pending(u.forecastNew(), nil), nil
	}
	added, err := u.env.Call(ctx, "user.add", u.Name, module.Kwargs{Dict: u.details()}, module.Kw(
		"uid", u.UID, "gid", u.GID, "groups", u.groups, "home", givenOrNone(u.Home), "shell", givenOrNone(u.Shell),
		"unique", u.Unique, "system", u.System, "createhome", u.Createhome, "nologinit", u.Nologinit,
		"local", u.Local, "usergroup", u.Usergroup))
	if err != nil || added != value.True {
		return module.Failedf("Failed to create new user %s", u.Name), err
	}

	u.EnforcePassword = true // whatever useradd has put there is not the user's choice
	fresh, err := u.look(ctx)
	if err != nil {
		return module.Result{}, err
	}
	applyErr := u.apply(ctx, u.shadowDifferences(fresh.shadow))
	after, err := u.look(ctx)
	if err != nil {
		return module.Result{}, err
	}
	changes := u.describeNew(after.user)
	if applyErr != nil {
		return module.Failedf("User %s created but: %v", u.Name, applyErr).WithChanges(changes), nil
	}
	if failure := u.describeFailure(u.shadowDifferences(after.shadow)); failure != "" {
		return module.Failedf("User %s created but failed to %s", u.Name, failure).WithChanges(changes), nil
	}
	return module.Changed(fmt.Sprintf("New user %s created", u.Name), changes), nil
}

func (u *account) forecastNew() string {
	comment := fmt.Sprintf("User %s set to be added", u.Name)
	if len(u.missingGroups) > 0 {
		comment += fmt.Sprintf(" (pending groups: %s)", strings.Join(u.missingGroups, ","))
	}
	return comment
}

// givenOrNone reads False and "", which templates often give for "not set", as None.
func givenOrNone(v value.Value) value.Value {
	if !value.Truth(v) {
		return value.None
	}
	return v
}

func (u *account) describeNew(user *value.Dict) *value.Dict {
	changes := user.Copy()
	if !u.Createhome {
		changes.Set("home", "")
	}
	if u.hash != "" {
		changes.Set("password", redacted)
	} else if u.EmptyPassword {
		changes.Set("password", "")
	}
	for _, rule := range u.ageingRules() {
		if rule.wanted != nil && (rule.param == "date" || value.Truth(rule.days())) {
			changes.Set(rule.param, rule.days())
		}
	}
	return changes
}

func (u *account) describeFailure(left *value.Dict) string {
	for _, rule := range u.ageingRules() {
		if left.Has(rule.param) {
			return fmt.Sprintf("set %s to %s", rule.label, *rule.wanted)
		}
	}
	switch {
	case left.Has("passwd"):
		return "set password to " + redacted
	case left.Has("empty_password"):
		return "empty password"
	case left.GetBool("password_lock"):
		return "lock password"
	}
	return ""
}
