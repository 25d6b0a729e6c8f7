libsimshard_a_SOURCES += \
	src/sweep/cores.c \
	src/sweep/cores.h \
	src/sweep/cures.c \
	src/sweep/cures.h \
	src/sweep/layouts.c \
	src/sweep/layouts.h \
	src/sweep/merge.c \
	src/sweep/merge.h \
	src/sweep/point.c \
	src/sweep/point.h \
	src/sweep/ranked_search.c \
	src/sweep/ranked_search.h \
	src/sweep/remedies.c \
	src/sweep/remedies.h \
	src/sweep/resume.c \
	src/sweep/resume.h \
	src/sweep/search.c \
	src/sweep/search.h \
	src/sweep/sweep.c \
	src/sweep/sweep.h \
	src/sweep/workers.c \
	src/sweep/workers.h
