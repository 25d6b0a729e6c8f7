libsimshard_a_SOURCES += \
	src/sim/fold/fold.c \
	src/sim/fold/fold.h \
	src/sim/fold/graph.c \
	src/sim/fold/graph.h \
	src/sim/fold/host_link.c \
	src/sim/fold/host_link.h \
	src/sim/fold/refine.c \
	src/sim/fold/routes.c \
	src/sim/run/actors.c \
	src/sim/run/actors.h \
	src/sim/run/recurrence.c \
	src/sim/run/recurrence.h \
	src/sim/run/result.h \
	src/sim/run/simulate.c \
	src/sim/run/simulate.h \
	src/sim/run/state.c \
	src/sim/run/state.h \
	src/sim/simgrid/actor.c \
	src/sim/simgrid/actor.h \
	src/sim/simgrid/engine.c \
	src/sim/simgrid/engine.h \
	src/sim/simgrid/flows.c \
	src/sim/simgrid/flows.h \
	src/sim/simgrid/probe.c \
	src/sim/simgrid/probe.h \
	src/sim/simgrid/probe_server.c \
	src/sim/simgrid/probe_server.h
