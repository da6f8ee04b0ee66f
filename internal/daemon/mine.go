package daemon

import (
	"context"
	"sync"
	"time"

	"pinch/internal/schedule"
	"pinch/internal/value"
)

const mineJobName = "__mine_interval"

// mineUpdater is the chore that fills each master's mine: when the master becomes ready, when mine_functions change, and
// every mine_interval.
type mineUpdater struct {
	*Daemon

	mu       sync.Mutex
	lifetime context.Context // nil before run
	ticking  bool
	sent     []value.Value // for each link, the mine_functions that it last ran with
}

func (*mineUpdater) answer(context.Context, string, *value.Dict) (*value.Dict, error) {
	return nil, errNotMine
}

func (m *mineUpdater) run(ctx context.Context) {
	m.mu.Lock()
	m.lifetime, m.sent = ctx, make([]value.Value, len(m.links))
	m.mu.Unlock()
	m.update(false)
}

func (m *mineUpdater) reload(context.Context) { m.update(false) }

func (m *mineUpdater) update(evenIfUnchanged bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lifetime == nil || !m.Config.Bool("mine_enabled") {
		return
	}
	for i, l := range m.links {
		functions := m.functionsFor(l)
		if functions != nil && (evenIfUnchanged || m.sent[i] == nil || !value.Equal(functions, m.sent[i])) {
			if !m.start(l) {
				functions = nil // so that the next reload tries again
			}
		}
		m.sent[i] = functions
	}
}

// functionsFor returns the mine_functions from each place that config.merge looks in, or nil if there is nothing to send.
func (m *mineUpdater) functionsFor(l *link) value.Value {
	if !l.ready.Load() {
		return nil
	}
	var found value.Tuple
	for _, settings := range []*value.Dict{m.Config.Dict(), l.pillar.Load().GetDict("master"), l.pillar.Load()} {
		if settings.GetBool("mine_functions") {
			found = append(found, settings.Get("mine_functions"))
		}
	}
	if len(found) == 0 {
		return nil
	}
	return found
}

func (m *mineUpdater) start(l *link) (started bool) {
	if !m.ticking {
		m.ticking = true
		go every(m.lifetime, 60*m.Config.Seconds("mine_interval"), func() { m.update(true) })
	}
	if m.runningScheduled(mineJobName) >= 2*len(m.links) {
		m.Log.Warn("Not updating the mine, since earlier updates have not ended")
		return false
	}
	update := schedule.Job{Name: mineJobName, Function: "mine.update", Fields: value.DictOf("return_job", m.Config.Get("mine_return_job"))}
	m.startOwnJob(m.lifetime, l.MasterName, scheduledPublication(update, nil, time.Now()))
	return true
}
