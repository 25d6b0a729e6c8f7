command_sources = \
	src/cli/closeup.c \
	src/cli/closeup.h \
	src/cli/commands.c \
	src/cli/commands.h \
	src/cli/commands/calibrate.c \
	src/cli/commands/export.c \
	src/cli/commands/imbalance.c \
	src/cli/commands/import.c \
	src/cli/commands/list.c \
	src/cli/commands/merge.c \
	src/cli/commands/plan.c \
	src/cli/commands/platform.c \
	src/cli/commands/search.c \
	src/cli/commands/simulate.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/output.c \
	src/cli/output.h \
	src/cli/progress.c \
	src/cli/progress.h \
	src/cli/results.c \
	src/cli/results.h
