EXTRA_DIST += tools/embed tools/update-docs tools/update-fit
EXTRA_DIST += tools/bench tools/slurm-sweep
noinst_PROGRAMS += bench-helper
bench_helper_SOURCES = tools/bench-helper.c
EXTRA_DIST += tools/check tools/check-layout tools/lint tools/quickstart tools/setup.sh tools/simshard-completion.bash

# bash-completion looks a script up by the name of its command.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/simshard
CLEANFILES += completion/simshard

completion/simshard: tools/simshard-completion.bash
	$(AM_V_GEN)$(MKDIR_P) completion && cat $(srcdir)/tools/simshard-completion.bash >$@

noinst_PROGRAMS += refit
refit_SOURCES = tools/refit/refit.h tools/refit/main.c tools/refit/folds.c tools/refit/kernels.c \
	tools/refit/collectives.c tools/refit/training.c tools/refit/ranges.c tools/refit/report.c
