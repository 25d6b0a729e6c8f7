EXTRA_DIST += tools/embed
EXTRA_DIST += tools/bench tools/slurm-sweep
noinst_PROGRAMS += bench-helper
bench_helper_SOURCES = tools/bench-helper.c
