package schedulemod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
)

type copyArgs struct {
	Name    string      `salt:"name"`
	Target  value.Value `salt:"target"`
	Options *value.Dict `salt:"**kwargs"`
}

// copyJob adds a job to the schedules of other minions. The master's peer setting must allow schedule.add.
func copyJob(ctx context.Context, env *module.Env, a copyArgs) (value.Value, error) {
	if a.Options.GetBool("test") {
		return outcome(true, "Job: %s would be copied from schedule.", a.Name), nil
	}
	return handOver(ctx, env, a)
}

// move copies a job to other minions, and deletes it here once all that answered have taken it.
func move(ctx context.Context, env *module.Env, a copyArgs) (value.Value, error) {
	if a.Options.GetBool("test") {
		return outcome(true, "Job: %s would be moved from schedule.", a.Name), nil
	}
	copied, err := handOver(ctx, env, a)
	if err != nil || !copied.GetBool("result") {
		return copied, err
	}
	deleted, err := deleteJob(ctx, env, jobArgs{Name: a.Name})
	if err != nil || !deleted.(*value.Dict).GetBool("result") {
		return deleted, err
	}
	copied.Update(outcome(true, "Moved Job %s from schedule.", a.Name))
	return copied, nil
}

func handOver(ctx context.Context, env *module.Env, a copyArgs) (*value.Dict, error) {
	b, err := open(ctx, env, nil)
	if err != nil || !b.all().Has(a.Name) {
		return noSuchJob(a.Name), err
	}
	keywords := value.DictOf("__kwarg__", true)
	for key, v := range shown(b.all().GetDict(a.Name)).Fields() {
		if key == "args" || key == "kwargs" {
			key = "job_" + key
		}
		keywords.Set(key, v)
	}
	keywords.Delete("name")
	answer, err := env.Call(ctx, "publish.publish", a.Target, "schedule.add", value.ListOf(a.Name, keywords))
	answers, _ := answer.(*value.Dict)
	if err != nil || answers.Len() == 0 {
		return outcome(false, "no servers answered the published schedule.add command"), err
	}
	var refused []string
	for id := range answers.Fields() {
		if !answers.GetDict(id).GetBool("result") {
			refused = append(refused, id)
		}
	}
	result := outcome(true, "Copied Job %s from schedule to minion(s).", a.Name)
	result.Set("minions", value.NewList(answers.Keys()...))
	if len(refused) > 0 {
		result = outcome(false, "the following minions return False")
		result.Set("minions", refused)
	}
	return result, nil
}
