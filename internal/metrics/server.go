package metrics

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Whoever can reach the port must not be able to use up the daemon's descriptors or memory.
const (
	maxConnections = 32
	maxScrapes     = 4
	maxHeaderBytes = 16 << 10
	requestTimeout = 30 * time.Second
	idleTimeout    = 2 * time.Minute
)

// Serve answers /metrics and /healthz until ctx ends or the listener fails.
func (r *Registry) Serve(ctx context.Context, listener net.Listener, log *slog.Logger) error {
	errorLog := slog.NewLogLogger(log.Handler(), slog.LevelDebug)
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(r.all, promhttp.HandlerOpts{
		ErrorLog: errorLog, ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: maxScrapes,
		DisableCompression: true, // a compressor takes a megabyte, to save some kilobytes
	}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if problem := r.status().problem(); problem != nil {
			http.Error(w, problem.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	server := &http.Server{
		Handler: routes, ErrorLog: errorLog, ConnState: limitConnections(), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	return server.Serve(listener)
}

// limitConnections makes room for a new connection by closing the oldest, so that idle ones cannot keep a scraper out.
func limitConnections() func(net.Conn, http.ConnState) {
	var mu sync.Mutex
	var open []net.Conn
	return func(conn net.Conn, state http.ConnState) {
		mu.Lock()
		defer mu.Unlock()
		switch state {
		case http.StateClosed:
			open = slices.DeleteFunc(open, func(other net.Conn) bool { return other == conn })
		case http.StateNew:
			if open = append(open, conn); len(open) > maxConnections {
				open[0].Close()
				open = slices.Delete(open, 0, 1)
			}
		}
	}
}
