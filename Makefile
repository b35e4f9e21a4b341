# The pinned tools come first, since a machine may have other versions.
export PATH := $(CURDIR)/.tools/bin:$(PATH)

MODULES := . internal/testprovider

.PHONY: help tools build dist demo test soak lint bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-6s %s\n", $$1, $$2 }' Makefile

tools: ## Install every pinned tool into .tools/
	@scripts/install-tools.sh

build: ## Build the bundled programs into bin/
	go build -o bin/ ./examples/...

dist: ## Build archives of the CLI into dist/; PLATFORMS="linux/arm64 ..." chooses which
	@scripts/dist.sh $(PLATFORMS)

demo: ## Scan a small drifted estate on loopback; needs no AWS account
	@scripts/install-tools.sh demo
	@go run ./internal/demo

# GOGC speeds up the compiler; lint runs vet.
test: ## Run every test with the race detector; a missing tool is a failure
	@scripts/install-tools.sh test
	@for module in $(MODULES); do \
		DRIFTSCAN_REQUIRE_TOOLS=1 GOGC=400 go -C $$module test -race -count=1 -vet=off -timeout=30m ./... || exit; \
	done

soak: ## Run 200 seeded scans with faults; takes a few minutes
	@scripts/install-tools.sh test
	@DRIFTSCAN_REQUIRE_TOOLS=1 go test ./internal/soak -count=1 -timeout=30m -v -scans=200 $(SOAK)

bench: ## Time Terraform scans against plain Terraform; takes about 25 minutes
	@scripts/install-tools.sh demo
	@go run ./internal/bench $(BENCH)

lint: ## Run gofmt, go vet, golangci-lint, go mod tidy -diff and actionlint
	@scripts/install-tools.sh lint
	@actionlint examples/deploy/github-actions.yml
	@unformatted=$$(find . -path './.*' -prune -o -name '*.go' -exec gofmt -l {} +) || exit; \
	if [ -n "$$unformatted" ]; then printf 'Run gofmt -w on:\n%s\n' "$$unformatted"; exit 1; fi
	@for module in $(MODULES); do \
		echo "Linting $$module"; \
		(cd $$module && go vet ./... && golangci-lint run ./... && go mod tidy -diff) || exit; \
	done
