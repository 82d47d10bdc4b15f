# Tests, fuzzing and lint. T=NAME picks one test or fuzz target; FILES=... picks files to lint.

export DFPEEK := $(abspath $(PROGRAM))
export DFPEEK_TOOLS ?= $(HOME)/.cache/dfpeek-tools
export PYTHONDONTWRITEBYTECODE := 1
PYTHON ?= python3
SDK_VENV := $(DFPEEK_TOOLS)/venv
LINT_VENV := $(DFPEEK_TOOLS)/lint
CHOSEN := $(or $(T),*)
SECONDS ?= 600

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_$(CHOSEN).c))
E2E_TESTS := $(wildcard tests/e2e/test_$(CHOSEN).py)
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_$(CHOSEN).c))
REPLAY_TESTS := $(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/replay_%)
SUPPORT := $(BUILD)/tests/libsupport.a

# Tests of parsers and of text, which reach no code that the others do not run on several threads.
SEQUENTIAL_TESTS := $(REPLAY_TESTS) $(addprefix %,_coders _printed _json _keys _cloud_names \
	_trace_corpus _trace_rules _trace_reports _python_recordings _layouts.py _inspect.py \
	_decode.py _command_line.py _container_texts.py _container_corruption.py \
	_container_recordings.py)
ALL_TESTS := $(filter-out $(if $(filter thread,$(SANITIZE)),$(SEQUENTIAL_TESTS)),\
	$(UNIT_TESTS) $(REPLAY_TESTS) $(E2E_TESTS))
RUN_TESTS = @$(PYTHON) -m tests.run

.PHONY: screenshot snapshots test test-deps unit e2e replay coverage interop fixtures bench fuzz \
	fuzzers lint lint-deps format

test: $(PROGRAM) $(ALL_TESTS) test-deps
	$(RUN_TESTS) $(ALL_TESTS)

test-deps: deps
	@tools/install-packages test

$(SUPPORT): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/tests/%.o: tests/%.c | test-deps
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) $$(tools/pkg-config --cflags cmocka) -c $< -o $@

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(SUPPORT) $(LIBRARY)
	@$(LINK) $^ $(LIBS) $$(tools/pkg-config --libs cmocka) -o $@

unit: $(UNIT_TESTS)
	$(RUN_TESTS) $^

e2e: $(PROGRAM) test-deps
	$(RUN_TESTS) $(E2E_TESTS)

snapshots:
	@UPDATE_SNAPSHOTS=1 $(MAKE) --no-print-directory test T='*_snapshots'
	@git status --short tests/snapshots

coverage:
	@tools/make-venv $(LINT_VENV) tools/lint-requirements.txt
	@find build/coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) --no-print-directory BUILD=build/coverage CCACHE= \
		CFLAGS='-O0 -g --coverage -fprofile-update=atomic' test
	@$(LINT_VENV)/bin/gcovr build/coverage --exclude tests/ --exclude build/ --print-summary \
		--html-details build/coverage/index.html

$(BUILD)/tests/fuzz/replay_%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/tests/fuzz/replay.o $(LIBRARY)
	@$(LINK) $^ $(LIBS) -o $@

replay: $(REPLAY_TESTS)
	$(RUN_TESTS) $^

$(BUILD)/tests/fuzz/libfuzzer_%: $(BUILD)/tests/fuzz/fuzz_%.o $(LIBRARY)
	@$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

fuzzers: $(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/libfuzzer_%)

fuzz:
	@tools/install-packages clang
	@$(MAKE) --no-print-directory CC="$$(tools/llvm clang)" BUILD=build/fuzz \
		SANITIZE=address,undefined,fuzzer-no-link fuzzers
	@tests/fuzz/run build/fuzz $(SECONDS) $(FUZZ_NAMES)

interop: $(PROGRAM) test-deps
	@tools/install-packages interop
	@tools/install-packages shells
	@tools/make-venv $(SDK_VENV) tests/interop/requirements.txt
	@$(SDK_VENV)/bin/python -m tests.run $(wildcard tests/interop/test_$(CHOSEN).py)

screenshot: $(PROGRAM) test-deps
	@$(PYTHON) -m tools.screenshot docs/screen.svg

fixtures:
	@tools/install-packages interop
	@tools/make-venv $(SDK_VENV) tests/interop/requirements.txt
	rm -rf build/recordings
	for sdk in python java go; do tests/record/$$sdk/record build/recordings || exit 1; done
	PYTHONPATH=. $(SDK_VENV)/bin/python -B tests/record/assemble.py build/recordings tests/fixtures \
		source/demo/jobs

bench: $(PROGRAM)
	@tools/install-packages interop
	@tools/install-packages bench
	@tools/make-venv $(SDK_VENV) tests/interop/requirements.txt
	@$(SDK_VENV)/bin/python -m tests.bench $(T)

FILES ?= $(shell find $(LAYERS) examples tests tools -name '*.[ch]' -o -name '*.py')
C_FILES = $(filter %.c %.h,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))
TYPED_FILES = $(strip $(foreach file,$(PYTHON_FILES),$(if $(filter test_%,$(notdir $(file))),,$(file))))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(FILES)))

.PHONY: lint-without-tidy $(TIDY_TARGETS)

lint-deps: test-deps
	@tools/install-packages lint
	@tools/make-venv $(LINT_VENV) tools/lint-requirements.txt

lint: lint-without-tidy $(TIDY_TARGETS)

lint-without-tidy: lint-deps
	@tools/check-layers
	$(if $(C_FILES),@$$(tools/llvm clang-format) --dry-run --Werror $(C_FILES))
	$(if $(PYTHON_FILES),@$(LINT_VENV)/bin/ruff check -q $(PYTHON_FILES))
	$(if $(PYTHON_FILES),@$(LINT_VENV)/bin/ruff format -q --diff $(PYTHON_FILES))
	$(if $(TYPED_FILES),@$(LINT_VENV)/bin/mypy $(TYPED_FILES))

$(TIDY_TARGETS): tidy/%: lint-deps
	@tools/run-clang-tidy $* $(LANGUAGE)

format: lint-deps
	$(if $(C_FILES),@$$(tools/llvm clang-format) -i $(C_FILES))
	$(if $(PYTHON_FILES),@$(LINT_VENV)/bin/ruff format -q $(PYTHON_FILES))
	$(if $(PYTHON_FILES),@$(LINT_VENV)/bin/ruff check -q --fix $(PYTHON_FILES))
