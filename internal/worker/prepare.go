package worker

import (
	"os"
	"os/signal"
	"syscall"

	"pinch/internal/host"
)

func prepareProcess() {
	host.NameProcess("pinch-worker")
	_ = host.LeadTree() // without it, a kill only misses the commands whose parents have ended
	// The log's reader may go with the daemon, and writing to it must not end the job.
	// Ignoring the signal instead would be inherited by the job's commands.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}
