BIN ?= bin
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null | sed 's/^v//')
LDFLAGS = -s -w $(if $(VERSION),-X pinch/internal/version.Pinch=$(VERSION))

.PHONY: build test-hosts

build:
	go build -trimpath -ldflags '$(LDFLAGS)' -o $(BIN)/pinch ./cmd/pinch
	@for name in salt-minion salt-call; do [ -L $(BIN)/$$name ] || ln -s pinch $(BIN)/$$name; done

test-hosts:
	go test -tags hosts -timeout 40m ./test/internal/testhost ./test/hosts/...
