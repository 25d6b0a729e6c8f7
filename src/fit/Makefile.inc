libsimshard_a_SOURCES += \
	src/fit/calibrate.c \
	src/fit/calibrate.h \
	src/fit/device_name.c \
	src/fit/device_name.h \
	src/fit/errors.c \
	src/fit/errors.h \
	src/fit/log_collective.c \
	src/fit/log_machine.c \
	src/fit/log_observations.c \
	src/fit/log_run.h \
	src/fit/log_settings.c \
	src/fit/multiplier_needs.c \
	src/fit/multiplier_needs.h \
	src/fit/nccl_environment.c \
	src/fit/nccl_environment.h \
	src/fit/nccl_log.c \
	src/fit/nccl_log.h \
	src/fit/observations.c \
	src/fit/observations.h \
	src/fit/predict.c \
	src/fit/shell_line.c \
	src/fit/shell_line.h \
	src/fit/solver.c \
	src/fit/solver.h
