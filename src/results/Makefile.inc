libsimshard_a_SOURCES += \
	src/results/columns.c \
	src/results/columns.def \
	src/results/columns.h \
	src/results/imbalance.c \
	src/results/imbalance.h \
	src/results/outcome.h \
	src/results/outcome_plan.c \
	src/results/outcome_times.c \
	src/results/range.c \
	src/results/range.h \
	src/results/ranking.c \
	src/results/ranking.h \
	src/results/rows.c \
	src/results/rows.h \
	src/results/shortlist.c \
	src/results/shortlist.h \
	src/results/verdict.c \
	src/results/verdict.h \
	src/results/whole_run.c \
	src/results/whole_run.h
