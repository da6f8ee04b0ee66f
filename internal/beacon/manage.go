package beacon

import (
	"fmt"

	"pinch/internal/value"
)

// The local events for the daemon's beacons.
const (
	// ManageEvent carries a "func", and for some a "name" and "beacon_data". Its answer has "beacons" or a "refusal".
	ManageEvent  = "manage_beacons"
	RefreshEvent = "beacons_refresh"
)

// Manage answers a ManageEvent.
func (r *Runner) Manage(request *value.Dict) (*value.Dict, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Otherwise an earlier edit of the files, such as that of beacons.save, would later undo this change.
	r.readFiles()
	defer r.apply()

	name, action := request.GetStr("name"), request.GetStr("func")
	if refusal := pillarRefusal(action); refusal != "" && r.inPillar().Has(name) {
		return value.DictOf("refusal", fmt.Sprintf(refusal, name)), nil
	}
	switch action {
	case "list":
		return value.DictOf("beacons", r.list(request.GetBool("include_pillar"), request.GetBool("include_opts"))), nil
	case "add", "modify":
		r.own.Set(name, request.Get("beacon_data"))
	case "delete":
		r.own.Delete(name)
	case "enable", "disable":
		r.own.Set("enabled", action == "enable")
	case "enable_beacon", "disable_beacon":
		if name == "enabled" || !r.own.Has(name) {
			return value.DictOf("refusal", fmt.Sprintf("Beacon %s is not currently configured.", name)), nil
		}
		r.own.Set(name, withEnabled(r.own.Get(name), action == "enable_beacon"))
	case "reset":
		r.own = value.NewDict()
	default:
		return nil, fmt.Errorf("%s has no function %q", ManageEvent, action)
	}
	return value.NewDict(), nil
}

func (r *Runner) list(withPillar, withOwn bool) *value.Dict {
	switch {
	case withPillar && withOwn:
		return r.configured()
	case withPillar:
		return r.inPillar().Copy()
	case withOwn:
		return r.own.Copy()
	}
	return value.NewDict()
}

func pillarRefusal(action string) string {
	switch action {
	case "add":
		return "Cannot update beacon item %s, because it is configured in pillar."
	case "modify", "delete":
		return "Cannot " + action + " beacon item %s, it is configured in pillar."
	case "enable_beacon":
		return "Cannot enable beacon item %s, it is configured in pillar."
	case "disable_beacon":
		return "Cannot disable beacon item %s, it is configured in pillar."
	}
	return ""
}
