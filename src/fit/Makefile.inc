libsimshard_a_SOURCES += \
	src/fit/calibrate.c \
	src/fit/calibrate.h \
	src/fit/errors.c \
	src/fit/errors.h \
	src/fit/logs/collective.c \
	src/fit/logs/device_name.c \
	src/fit/logs/device_name.h \
	src/fit/logs/machine.c \
	src/fit/logs/nccl_environment.c \
	src/fit/logs/nccl_environment.h \
	src/fit/logs/nccl_log.c \
	src/fit/logs/nccl_log.h \
	src/fit/logs/nccl_run.h \
	src/fit/logs/observations.c \
	src/fit/logs/preamble.c \
	src/fit/logs/preamble.h \
	src/fit/logs/run.h \
	src/fit/logs/settings.c \
	src/fit/multiplier_needs.c \
	src/fit/multiplier_needs.h \
	src/fit/observations.c \
	src/fit/observations.h \
	src/fit/predict.c \
	src/fit/solver.c \
	src/fit/solver.h
