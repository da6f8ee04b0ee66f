BIN ?= bin
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null | sed 's/^v//')
LDFLAGS = -s -w $(if $(VERSION),-X pinch/internal/version.Pinch=$(VERSION))

# The packages whose tests depend on the socket back end, and so run on both.
SOCKET_TESTS = ./transport/... ./test/wire/... ./test/master/...

.PHONY: build demo test test-hosts lint clean

build:
	@[ "$$(go env CGO_ENABLED)" = 0 ] || scripts/need libzmq
	go build -trimpath -ldflags '$(LDFLAGS)' -o $(BIN)/pinch ./cmd/pinch
	@for name in salt-minion salt-call; do [ -L $(BIN)/$$name ] || ln -s pinch $(BIN)/$$name; done

demo: build
	@scripts/need python
	@scripts/demo $(BIN)

test:
	@scripts/need libzmq python test-tools
	go test -trimpath -race $$(go list ./... | grep -v '^pinch/test/')
	go test -trimpath -timeout 30m ./test/...
	CGO_ENABLED=0 go test -trimpath -timeout 30m $(SOCKET_TESTS)

test-hosts:
	@scripts/need libzmq python host-tools
	go test -trimpath -timeout 40m -tags hosts ./test/internal/testhost ./test/hosts/...

lint:
	@scripts/need libzmq python
	scripts/lint

clean:
	rm -rf bin dist
