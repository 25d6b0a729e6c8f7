libsimshard_a_SOURCES += \
	src/sim/actors.c \
	src/sim/actors.h \
	src/sim/engine.c \
	src/sim/engine.h \
	src/sim/flows.c \
	src/sim/flows.h \
	src/sim/fold.c \
	src/sim/fold.h \
	src/sim/graph.c \
	src/sim/graph.h \
	src/sim/probe.c \
	src/sim/probe.h \
	src/sim/probe_server.c \
	src/sim/probe_server.h \
	src/sim/recurrence.c \
	src/sim/refine.c \
	src/sim/routes.c \
	src/sim/simulate.c \
	src/sim/simulate.h
