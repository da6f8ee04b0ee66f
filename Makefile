BIN ?= bin
VERSION ?= $(shell sed -n 's/^var Pinch = "\(.*\)"/\1/p' internal/version/version.go)
FUZZTIME ?= 2m
PREFIX ?= /usr/local
LDFLAGS = -s -w -X pinch/internal/version.Pinch=$(VERSION)

# The packages whose tests depend on the socket back end, and so run on both.
SOCKET_TESTS = ./transport/... ./test/wire/... ./test/master/...

.PHONY: build install dist demo test test-hosts fuzz bench soak lint clean

build:
	@[ "$$(go env CGO_ENABLED)" = 0 ] || scripts/need libzmq
	go build -trimpath -ldflags '$(LDFLAGS)' -o $(BIN)/pinch ./cmd/pinch
	@for name in salt-minion salt-call; do [ -L $(BIN)/$$name ] || ln -s pinch $(BIN)/$$name; done

install:
	$(MAKE) build BIN=$(BIN)/static CGO_ENABLED=0
	install -d $(addprefix $(DESTDIR)$(PREFIX)/,bin share/man/man1 lib/systemd/system)
	install -m 755 $(BIN)/static/pinch $(DESTDIR)$(PREFIX)/bin
	for name in salt-minion salt-call; do ln -sf pinch $(DESTDIR)$(PREFIX)/bin/$$name; done
	install -m 644 packaging/man/*.1 $(DESTDIR)$(PREFIX)/share/man/man1
	sed 's|/usr/bin/|$(PREFIX)/bin/|' packaging/salt-minion.service >$(DESTDIR)$(PREFIX)/lib/systemd/system/salt-minion.service

dist:
	@scripts/need wixl
	rm -rf dist
	set -e; for arch in amd64 arm64; do \
		GOOS=linux GOARCH=$$arch $(MAKE) build BIN=$(BIN)/$$arch CGO_ENABLED=0; \
		scripts/package $(BIN)/$$arch/pinch $(VERSION) $$arch dist; \
		GOOS=windows GOARCH=$$arch CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o $(BIN)/$$arch/pinch.exe ./cmd/pinch; \
		scripts/package-windows $(BIN)/$$arch/pinch.exe $(VERSION) $$arch dist; \
	done
	cd dist && sha256sum * >SHA256SUMS

demo: build
	@scripts/need python
	@scripts/demo $(BIN)

test:
	@scripts/need libzmq python test-tools
	go test -trimpath -race $$(go list ./... | grep -v '^pinch/test/')
	go test -trimpath -timeout 30m ./test/...
	CGO_ENABLED=0 go test -trimpath -timeout 30m $(SOCKET_TESTS)

test-hosts:
	@scripts/need libzmq python host-tools wine wixl
	@scripts/powershell >/dev/null || true # the tests that need it say so
	go test -trimpath -timeout 40m -tags hosts ./test/internal/testhost ./test/hosts/...
	go test -trimpath -tags hosts -run TestWindows ./test/signatures

fuzz:
	scripts/fuzz $(FUZZTIME) $(PACKAGES)

bench:
	@scripts/need python
	CGO_ENABLED=0 go test -trimpath -tags bench -timeout 90m -count 1 -v ./test/bench -run 'Bench/$(PARTS)'

soak:
	@scripts/need libzmq python
	go test -trimpath -count 1 -timeout 0 -v -tags soak ./test/soak -jobs $(or $(JOBS),10000)

lint:
	@scripts/need libzmq python
	scripts/lint

clean:
	rm -rf bin dist
