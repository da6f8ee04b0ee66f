//go:build windows && hosts

package modules_test

import (
	"os"
	"testing"

	"pinch/internal/module"
	"pinch/internal/value"
)

// addService creates a stand-in service that logs its starts to a file under the test's folder.
func (m *testMinion) addService(name, log string) value.Value {
	remove := func() {
		_, _ = m.try("service.stop", name)
		m.returns("true", "service.delete", name)
	}
	remove()
	m.t.Cleanup(remove)
	return m.call("service.create", name, self(m.t), `service "`+m.path(log)+`"`, module.Kw("description", "For a tést"))
}

func TestServiceModule(t *testing.T) {
	m := newMinion(t)
	const name = "PinchTestService"
	m.has(m.addService(name, "starts"), `{DisplayName: PinchTestService, Description: For a tést, StartType: Manual, Status: Stopped,
  ServiceType: [Win32 Own Process], ErrorControl: Normal, Dependencies: [], ControlsAccepted: 0, StartTypeDelayed: false,
  BinaryPath: '"`+self(t)+`" service "$ROOT\starts"'}`)
	m.fails("Service Already Exists: "+name, "service.create", name, "x")
	m.fails("Invalid Start Type: soon", "service.create", "PinchOther", "x", module.Kw("start_type", "soon"))
	m.fails(`start_delayed requires start_type "auto"`, "service.create", "PinchOther", "x", module.Kw("start_delayed", true))
	m.returns("true", "service.missing", "PinchOther")
	m.returns("Not Found", "service.status", "PinchOther")
	m.fails("Failed To Open PinchOther", "service.start", "PinchOther")
	m.returns("true", "service.available", "pinchtestservice")

	m.returns("true", "service.disable", name)
	for range 2 {
		m.returns("true", "service.start", name)
	}
	m.has(m.call("service.info", name), "{StartType: Manual, Status: Running, ControlsAccepted: [Stop], Status_ExitCode: No Error}")
	m.returns("{PinchTestService: true}", "service.status", "pinchtestserv*")
	m.returns("true", "service.restart", name)
	for range 2 {
		m.returns("true", "service.stop", name)
	}
	if starts, _ := os.ReadFile(m.path("starts")); string(starts) != "++" {
		t.Errorf("the service logged the starts %q", starts)
	}

	m.returns("true", "service.enable", name)
	if !value.Contains(value.Listify(m.call("service.get_enabled")), value.Str(name)) ||
		value.Contains(value.Listify(m.call("service.get_disabled")), value.Str(name)) {
		t.Error("the service is not listed as enabled")
	}
	m.returns(`{StartType: Manual, DisplayName: Pinch test, Description: new, ErrorControl: Ignore, Warning: 'start_delayed: Requires start_type "auto"'}`,
		"service.modify", name, module.Kw("start_type", "manual", "start_delayed", true, "display_name", "Pinch test", "description", "new", "error_control", "ignore"))
	m.has(m.call("service.info", name), "{StartType: Manual, DisplayName: Pinch test, Description: new, ErrorControl: Ignore}")
	m.returns("{Pinch test: PinchTestService}", "service.get_service_name", "Pinch test")
	if !underWine() { // which keeps neither
		m.call("service.modify", name, module.Kw("start_type", "auto", "start_delayed", true, "dependencies", []string{"RpcSs", "EventLog"}))
		m.has(m.call("service.info", name), "{StartTypeDelayed: true, Dependencies: [RpcSs, EventLog]}")
	}
}

func TestServiceStates(t *testing.T) {
	m := newMinion(t)
	m.addService("PinchWatched", "starts")
	const name, changed = "name: PinchWatched", "result: true, changes: {PinchWatched: true}"
	m.has(m.state("service.disabled", "{"+name+"}"), "{"+changed+", comment: 'Service PinchWatched has been disabled, and is in the desired state'}")
	m.has(m.state("service.running", "{"+name+"}"), `{result: false, changes: {},
  comment: 'The service PinchWatched is disabled but enable is not True. Set enable to True to successfully start the service.'}`)
	m.has(m.state("service.running", "{"+name+", enable: true, test: true}"), "{result: null, comment: Service PinchWatched is set to start}")
	m.has(m.state("service.running", "{"+name+", enable: true}"), "{"+changed+", comment: Started service PinchWatched}")
	m.has(m.state("service.running", "{"+name+", enable: true}"), "{result: true, changes: {}, comment: The service PinchWatched is already running}")

	m.serve("watch.sls", "change: test.succeed_with_changes\nPinchWatched:\n  service.running:\n    - watch: [test: change]\n")
	results := m.call("state.apply", "watch").(*value.Dict)
	m.has(results.Get("service_|-PinchWatched_|-PinchWatched_|-running"), "{"+changed+", comment: Service restarted}")
	if starts, _ := os.ReadFile(m.path("starts")); string(starts) != "++" {
		t.Errorf("the service logged the starts %q", starts)
	}

	m.has(m.state("service.dead", "{"+name+"}"), "{result: true, changes: {PinchWatched: false}, comment: Service PinchWatched was killed}")
	m.call("service.enable", "PinchWatched", "manual")
	m.has(m.state("service.dead", "{"+name+", enable: true}"), "{result: true, changes: {}}")
	m.has(m.state("service.dead", "{"+name+", enable: false}"), "{"+changed+"}")
	m.has(m.call("service.info", "PinchWatched"), "{StartType: Disabled}")
}

func TestServiceThatFails(t *testing.T) {
	m := newMinion(t)
	m.addService("PinchBroken", `missing\starts`)
	if started, _ := m.try("service.start", "PinchBroken"); started == value.True {
		t.Error("the start counts as a success")
	}
	m.has(m.state("service.running", "{name: PinchBroken}"), "{result: false, changes: {}}")
}
