# make          build/dfpeek          make demo     the UI on built-in jobs
# make test     all offline tests     make install  PREFIX and DESTDIR apply
# CONTRIBUTING.md lists the other targets.

VERSION := 0.2.0
PREFIX ?= /usr/local

# All cores, unless `clean` would race with the rest or make was told otherwise.
ifeq ($(filter clean,$(MAKECMDGOALS))$(MAKELEVEL),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif

comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
PROGRAM := $(BUILD)/dfpeek
LIBRARY := $(BUILD)/libdfpeek.a

PACKAGES := ncursesw libcurl jansson zlib libzstd liblzma libpcre2-8 libcrypto libxxhash libisal snappy yaml-0.1 \
	libnghttp2
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wformat=2 -Wno-format-nonliteral -Wno-overlength-strings $(if $(WERROR),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)
CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g
# Asked for when first used, so after `deps` has installed what was missing.
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := $$(shell tools/pkg-config --cflags $(PACKAGES)))$(PACKAGE_CFLAGS)
PACKAGE_LIBS = $(eval PACKAGE_LIBS := $$(shell tools/pkg-config --libs $(PACKAGES)))$(PACKAGE_LIBS)
LANGUAGE = -std=c23 -I. -D_GNU_SOURCE -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DNCURSES_WIDECHAR=1 -DDFPEEK_VERSION='"$(VERSION)"' $(PACKAGE_CFLAGS) $(CPPFLAGS)
CCACHE := $(shell command -v ccache)
COMPILE = $(CCACHE) $(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZER_FLAGS) $(CFLAGS) -pthread -MMD -MP
LINK = $(CC) $(SANITIZER_FLAGS) $(CFLAGS) $(LDFLAGS) -pthread
LIBS = $(PACKAGE_LIBS) -lbz2 -lm $(LDLIBS)

LAYERS := base decode gcs job source store query analysis report export capture tui cli
SOURCES := $(filter-out cli/main.c,$(shell find $(LAYERS) -name '*.c' | sort))
DEMO_FILES := $(shell find source/demo/jobs -type f | LC_ALL=C sort)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/demo_files.o

.PHONY: all deps demo install uninstall dist deb clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM)

deps:
	@tools/install-packages build
	@echo '#embed "Makefile"' | $(CC) -std=c23 --embed-dir=. -E - >/dev/null 2>&1 || { echo \
		"$(CC) does not know C23. Use GCC 16 or Clang 22: make CC=gcc-16" >&2; exit 1; }
	@[ "$$(uname -sm)" != "Darwin arm64" ] || tools/pkg-config --atleast-version=2.31.1 libisal || { \
		echo "Apple Silicon needs ISA-L 2.31.1 or later: brew upgrade isa-l" >&2; exit 1; }

# ccache does not see that an embedded file has changed.
$(patsubst %.c,$(BUILD)/%.o,$(shell grep -l '^.embed' $(SOURCES))): CCACHE :=

$(BUILD)/%.o: %.c | deps
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c $< -o $@

$(BUILD)/demo_files.c: tools/embed-files $(DEMO_FILES)
	@mkdir -p $(@D)
	@tools/embed-files $(DEMO_FILES) > $@

# ccache does not see that an embedded file has changed.
$(BUILD)/demo_files.o: $(BUILD)/demo_files.c | deps
	@CCACHE_DISABLE=1 $(COMPILE) --embed-dir=. -c $< -o $@

$(LIBRARY): $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(PROGRAM): $(BUILD)/cli/main.o $(LIBRARY)
	@echo "LINK $@"
	@$(LINK) $^ $(LIBS) -o $@

demo: $(PROGRAM)
	@$(PROGRAM) demo

ROOT = $(DESTDIR)$(PREFIX)
MANUAL := share/man/man1/dfpeek.1
COMPLETION_bash := share/bash-completion/completions/dfpeek
COMPLETION_zsh := share/zsh/$(or $(ZSH_DIRECTORY),site-functions)/_dfpeek
COMPLETION_fish := share/fish/vendor_completions.d/dfpeek.fish
TEXTS := $(MANUAL) $(COMPLETION_bash) $(COMPLETION_zsh) $(COMPLETION_fish)

install: $(PROGRAM)
	install -d $(foreach directory,bin $(dir $(TEXTS)),"$(ROOT)/$(directory)")
	install -m 755 $(PROGRAM) "$(ROOT)/bin/dfpeek"
	$(PROGRAM) manual > "$(ROOT)/$(MANUAL)"
	$(PROGRAM) completion bash > "$(ROOT)/$(COMPLETION_bash)"
	$(PROGRAM) completion zsh > "$(ROOT)/$(COMPLETION_zsh)"
	$(PROGRAM) completion fish > "$(ROOT)/$(COMPLETION_fish)"
	cd "$(ROOT)" && chmod 644 $(TEXTS)

uninstall:
	cd "$(ROOT)" && rm -f bin/dfpeek $(TEXTS)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=dfpeek-$(VERSION)/ -o $(BUILD)/dfpeek-$(VERSION).tar.gz HEAD

deb: $(PROGRAM)
	@tools/install-packages deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(BUILD)/deb PREFIX=/usr ZSH_DIRECTORY=vendor-completions
	@tools/make-deb $(BUILD)/deb $(VERSION) $(BUILD)

clean:
	rm -rf build

include tests/tests.mk
-include $(shell find $(addprefix $(BUILD)/,$(LAYERS) tests) -name '*.d' 2>/dev/null)
