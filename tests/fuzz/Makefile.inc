# `make fuzz` needs a build by clang with -fsanitize=fuzzer-no-link, as `.ci/run fuzzers` makes.
# It starts from the seeds alone; raise FUZZ_RUNS or change FUZZ_SEED to look further.
FUZZ_RUNS = 50000
FUZZ_SEED = 1

EXTRA_PROGRAMS = fuzzer
fuzzer_SOURCES = tests/fuzz/targets.c $(command_sources)
fuzzer_LDFLAGS = -fsanitize=fuzzer
EXTRA_DIST += tests/fuzz/corpus
CLEANFILES += fuzzer$(EXEEXT) fuzz.log

.PHONY: fuzz
fuzz: fuzzer$(EXEEXT)
	for seeds in $(srcdir)/tests/fuzz/corpus/*; do \
		target=`basename $$seeds`; rm -rf fuzz-inputs; mkdir fuzz-inputs; \
		FUZZ_TARGET=$$target ./fuzzer -seed=$(FUZZ_SEED) -runs=$(FUZZ_RUNS) -max_len=1024 \
			-reload=0 -timeout=60 fuzz-inputs $$seeds >fuzz.log 2>&1 || \
			{ echo "FAILED: $$target"; tail -n 60 fuzz.log; exit 1; }; \
		echo "$$target: `tail -n 1 fuzz.log`"; \
	done; rm -rf fuzz-inputs
