libsimshard_a_SOURCES += \
	src/sweep/bounds.c \
	src/sweep/bounds.h \
	src/sweep/columns.c \
	src/sweep/columns.h \
	src/sweep/merge.c \
	src/sweep/merge.h \
	src/sweep/outcome_plan.c \
	src/sweep/outcome_times.c \
	src/sweep/point.c \
	src/sweep/point.h \
	src/sweep/resume.c \
	src/sweep/resume.h \
	src/sweep/rows.c \
	src/sweep/rows.h \
	src/sweep/search.c \
	src/sweep/search.h \
	src/sweep/sweep.c \
	src/sweep/sweep.h \
	src/sweep/workers.c \
	src/sweep/workers.h \
	src/sweep/columns.def
