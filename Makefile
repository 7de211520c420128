GO ?= go

.PHONY: build dist test test-live test-rest lint differential bench generate

build:
	$(GO) build -o bin/squall ./cmd/squall

# PLATFORMS is a list such as linux/amd64,darwin/arm64, and DOWNLOAD_BASE is where the archives will be published.
dist:
	$(GO) run ./tools/dist -version '$(VERSION)' -platforms '$(PLATFORMS)' -download-base '$(DOWNLOAD_BASE)'

# Real control planes miss heartbeats on a busy machine. So their packages run one at a time, and the rest take the time that those leave.
LIVE = internal/differential cmd/squall internal/admit internal/testcluster internal/source/metrics internal/backup/store
test:
	$(GO) build ./...
	@$(MAKE) --no-print-directory --keep-going -j 2 test-live test-rest

# Tests say so when they are skipped, and go test shows that only with -v. Of the rest of its output, that of failed packages is shown.
test-live: RUN = $(GO) test -p 1 -timeout 15m -v $(addprefix ./,$(LIVE))
test-rest: RUN = nice -n 19 $(GO) test -p 1 -timeout 15m -v $(filter-out $(addprefix %/,$(LIVE)),$(shell $(GO) list ./...))
test-live test-rest:
	@log=$$(mktemp); trap 'rm -f "$$log"' EXIT; \
	{ $(RUN) 2>&1; echo "exit $$?"; } | tee "$$log" | grep --line-buffered -E '^(ok|FAIL|panic)'; \
	grep -E -e '--- SKIP|no [a-zA-Z ]+ to test against' "$$log"; \
	tail -n 1 "$$log" | grep -qx 'exit 0' || { \
		grep -vE '^ *(=== |--- PASS)' "$$log" | awk '/^(ok|\?) /{held=""; next} {held=held $$0 "\n"} /^(FAIL\t|exit )/{printf "%s", held; held=""}'; exit 1; }

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	$(GO) vet ./...
	golangci-lint run ./...

SEEDS ?= 1-120,10001-10020
PARALLEL ?= 8
differential:
	$(GO) test ./internal/differential -count 1 -v -timeout 0 -run TestAgainstControlPlane -parallel $(PARALLEL) -seeds $(SEEDS)

# GENERATOR makes the clusters in place of the built-in one, and INPUTS is a directory that keeps them between runs.
BENCH ?= Targets|Growth
NODES ?= 500
RUNS ?= 3
bench:
	$(GO) test ./cmd/squall -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 0 -runs $(RUNS) -shape-nodes $(NODES) \
		-generator '$(abspath $(GENERATOR))' -inputs '$(abspath $(INPUTS))' -dumps '$(abspath $(DUMPS))'

generate:
	$(GO) test ./cmd/squall -short -update
