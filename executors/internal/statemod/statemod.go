// Package statemod is Salt's state execution module.
package statemod

import "pinch/internal/module"

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	const outputter = "highstate"
	return []module.Func{
		module.Def("apply", apply).WithOutputter(outputter),
		module.Def("check_request", checkRequest).WithOutputter(outputter),
		module.Def("clear_cache", clearCache),
		module.Def("clear_request", clearRequest),
		module.Def("disable", disable),
		module.Def("enable", enable),
		module.Def("get_pauses", getPauses),
		module.Def("graph", graph),
		module.Def("graph_highstate", graphHighstate),
		module.Def("high", high),
		module.Def("highstate", highstate).WithOutputter(outputter),
		module.Def("id_exists", idExists),
		module.Def("list_disabled", listDisabled),
		module.Def("low", low),
		module.Def("pause", pause),
		module.Def("request", request).WithOutputter(outputter),
		module.Def("resume", resume),
		module.Def("run_request", runRequest).WithOutputter(outputter),
		module.Def("running", running),
		module.Def("show_highstate", showHighstate),
		module.Def("show_low_sls", showLowSLS),
		module.Def("show_lowstate", showLowstate),
		module.Def("show_sls", showSLS),
		module.Def("show_state_usage", showStateUsage),
		module.Def("show_states", showStates),
		module.Def("show_top", showTop),
		module.Def("single", single).WithOutputter(outputter),
		module.Def("sls", applySLS).WithOutputter(outputter),
		module.Def("sls_exists", slsExists),
		module.Def("sls_id", slsID).WithOutputter(outputter),
		module.Def("soft_kill", softKill),
		module.Def("template", template).WithOutputter(outputter),
		module.Def("template_str", templateStr).WithOutputter(outputter),
		module.Def("test", dryRun).WithOutputter(outputter),
		module.Def("top", top).WithOutputter(outputter),
	}
}
