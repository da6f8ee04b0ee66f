package beacon

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"pinch/internal/msgpack"
	"pinch/internal/poll"
	"pinch/internal/value"
)

const (
	// queueBytes bounds the waiting events of each beacon, so that a flood in one costs the others nothing.
	queueBytes = 1 << 20
	// queueAge keeps reactors from acting on stale news when a master comes back.
	queueAge = 5 * time.Minute
	// batchBytes bounds each beacon's share of one request, beyond its first event.
	batchBytes = 64 << 10

	resendPause    = time.Second
	complaintPause = time.Minute
)

// ErrNoMaster says that events have not left this host, and may be sent later.
var ErrNoMaster = errors.New("no master is ready")

// outbox holds events, packed, until a master takes them. It has a goroutine only while it holds some.
type outbox struct {
	send func(ctx context.Context, events *value.List) error
	log  *slog.Logger

	mu         sync.Mutex
	queues     map[string]*queue // by beacon
	sending    bool
	dropped    map[string]int
	complained time.Time
}

type queue struct {
	events []packedEvent
	bytes  int
}

type packedEvent struct {
	beacon string
	data   []byte
	made   time.Time
}

func (q *queue) pop() packedEvent {
	first := q.events[0]
	q.events[0] = packedEvent{}
	q.events, q.bytes = q.events[1:], q.bytes-len(first.data)
	return first
}

func (o *outbox) add(beacon string, event *value.Dict) {
	data, err := msgpack.Marshal(event)
	if err == nil && len(data) > queueBytes {
		err = errors.New("it is larger than 1 MiB")
	}
	if err != nil {
		o.log.Error("A beacon's event cannot be sent", "beacon", beacon, "error", err)
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	q := o.queueOf(beacon)
	q.events, q.bytes = append(q.events, packedEvent{beacon, data, time.Now()}), q.bytes+len(data)
	o.trim(q)
}

func (o *outbox) queueOf(beacon string) *queue {
	if o.queues[beacon] == nil {
		o.queues[beacon] = &queue{}
	}
	return o.queues[beacon]
}

// trim drops the oldest events.
func (o *outbox) trim(q *queue) {
	for len(q.events) > 0 && (q.bytes > queueBytes || time.Since(q.events[0].made) > queueAge) {
		o.dropped[q.pop().beacon]++
	}
}

// flush starts sending, unless that is under way.
func (o *outbox) flush(ctx context.Context) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.complain()
	if o.sending || len(o.queues) == 0 {
		return
	}
	o.sending = true
	go func() {
		for batch := o.take(); len(batch) > 0; batch = o.take() {
			if !o.deliver(ctx, batch) {
				return
			}
		}
	}()
}

func (o *outbox) complain() {
	if len(o.dropped) == 0 || time.Since(o.complained) < complaintPause {
		return
	}
	for beacon, count := range o.dropped {
		o.log.Warn("Dropped a beacon's oldest events, which no master had taken", "beacon", beacon, "count", count)
	}
	clear(o.dropped)
	o.complained = time.Now()
}

// take returns the next batch. An empty one ends the sending.
func (o *outbox) take() (batch []packedEvent) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, beacon := range slices.Sorted(maps.Keys(o.queues)) {
		q := o.queues[beacon]
		o.trim(q)
		for before := q.bytes; len(q.events) > 0 && before-q.bytes < batchBytes; {
			batch = append(batch, q.pop())
		}
		if len(q.events) == 0 {
			delete(o.queues, beacon)
		}
	}
	o.complain()
	o.sending = len(batch) > 0
	return batch
}

func (o *outbox) putBack(batch []packedEvent) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(batch) > 0 {
		q, count := o.queueOf(batch[0].beacon), 0
		for ; count < len(batch) && batch[count].beacon == batch[0].beacon; count++ {
			q.bytes += len(batch[count].data)
		}
		q.events, batch = slices.Concat(batch[:count], q.events), batch[count:]
	}
}

// deliver never repeats what a master may have got, since a reactor would act twice. It returns false once ctx ends.
func (o *outbox) deliver(ctx context.Context, batch []packedEvent) bool {
	events := value.NewList()
	for _, event := range batch {
		if fields, err := msgpack.UnmarshalDict(event.data); err == nil {
			events.Append(fields)
		}
	}
	switch err := o.send(ctx, events); {
	case ctx.Err() != nil:
	case errors.Is(err, ErrNoMaster):
		o.putBack(batch)
		return poll.Pause(ctx, resendPause) == nil
	case err != nil:
		o.log.Warn("A master may have missed some beacon events", "count", len(batch), "error", err)
	}
	return ctx.Err() == nil
}
