# Only Go and make are needed, unless a target says otherwise.

GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# The race detector needs cgo, and so a C compiler.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

# The packages that have tests under the build tag native.
NATIVE = $(sort $(dir $(shell grep -rlE --include='*_test.go' '^//go:build.*native' .)))

# The older releases of DPC++ are given only the tests whose outcome depends on the release.
OLDER_DPCPP = $(if $(URMOCK_DPCPP),,2025.2.0 2025.1.0)
BY_RELEASE = CorrectProgramsPass|DefectsAreFound|Habits|WhatTheRuntimeDoesByItselfIsNoFinding|OnlyTheSimulatedMachineIsListed|LayoutsAreThoseOfTheCCompiler|ContractOnTheRealDriver

# The pytest plugin, its example and its tests.
PYTHON = internal/sdk/python/pytest_urmock examples/python internal/test/native/testdata/python
PYTHON_CONFIG = internal/sdk/python/pyproject.toml

# Where "make build" puts things, and what more it tells the linker.
BIN = bin
PREFIX = $(BIN)
GO_LDFLAGS =

.PHONY: test test-native build dist demo bench bench-kernels lint lint-python portable generate revision api

test: ## Run the tests.
	go test $(RACE) -shuffle=on ./...

test-native: ## Test with real compilers, loaders and drivers. See CONTRIBUTING.md for what it needs.
	dpcpp=$$(scripts/install-dpcpp) && URMOCK_DPCPP=$$dpcpp go test -tags native -timeout 30m -count=1 $(NATIVE)
	for release in $(OLDER_DPCPP); do \
		dpcpp=$$(scripts/install-dpcpp $$release) && URMOCK_DPCPP=$$dpcpp go test -tags native -timeout 30m -count=1 -short \
			-run '^Test($(BY_RELEASE))$$' ./internal/test/native ./internal/cabi/abi ./ur/loader || exit 1; \
	done

build: ## Leave the command, the library and the files for native tests in bin. Needs Linux and a C compiler.
	go build -ldflags="$(GO_LDFLAGS)" -o "$(BIN)/" ./cmd/urmock
	go run ./internal/process/libbuild/mklib -ldflags="$(GO_LDFLAGS)" -o "$(BIN)/liburmock.so"
	rm -f "$(BIN)/liburmock.h"
	URMOCK_LIBRARY= "$(BIN)/urmock" files --write "$(PREFIX)"

dist: ## Leave an archive to install from, and its checksum, in dist. Needs what build does, and GNU tar.
	scripts/dist dist

demo: ## Run the tests of a small runtime on the mock, and catch a planted bug.
	go test -count=1 -v ./examples/minisycl
	@echo; echo 'A test with a planted bug, which must fail with a report:'
	@go test -count=1 -tags demo -run TestPlantedBug ./examples/minisycl | grep -A 40 'urmock: data-race:'
	@echo; echo 'The planted bug was caught, as it should be.'

bench: ## Time the mock beside its peers.
	go test -run '^$$' -bench . -benchmem -p 1 ./...

bench-kernels: ## Time kernels beside Oclgrind and the CPU device. Needs Linux, clang, llvm-spirv, oclgrind and micromamba.
	dpcpp=$$(scripts/install-dpcpp) && URMOCK_DPCPP=$$dpcpp go test -tags native -run '^$$' -bench Large -benchtime 3x -timeout 30m ./internal/test/native
	go build -o bin/ ./cmd/urmock
	go run ./internal/test/bench/kernels cmd/urmock/testdata/workloads/bench/*.sim internal/test/bench/kernels/testdata/*.sim

lint: ## Run golangci-lint on all code, tests too.
	$(GOLANGCI_LINT) run --build-tags native,demo ./...

# mypy looks for pytest and PyOpenCL where Debian's Python has them.
lint-python: ## Check the Python code with ruff and mypy, which must be on PATH.
	ruff check --no-cache --config $(PYTHON_CONFIG) $(PYTHON)
	ruff format --no-cache --check --config $(PYTHON_CONFIG) $(PYTHON)
	mypy --cache-dir /dev/null --config-file $(PYTHON_CONFIG) --python-executable /usr/bin/python3 $(PYTHON)

portable: ## Check that everything builds without cgo, for each supported system.
	for os in linux darwin windows; do CGO_ENABLED=0 GOOS=$$os go build ./... || exit 1; done

generate: ## Rewrite the generated files.
	go generate ./...

revision: ## Add a revision of UR, given its NAME, its DATE and its INCLUDE folder. See docs/revisions.md.
	go run ./internal/gen/describe -name "$(NAME)" -date "$(DATE)" -unlisted-before "$(BEFORE)" ur "$(INCLUDE)" internal/gen/spec/ur.jsonl
	go generate ./internal/gen

api: ## Rewrite the listing of the public API.
	go test ./internal/test/shape -run PublicAPI -rewrite-api
