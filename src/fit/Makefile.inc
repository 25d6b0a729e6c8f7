libsimshard_a_SOURCES += \
	src/fit/calibrate.c \
	src/fit/calibrate.h \
	src/fit/errors.c \
	src/fit/errors.h \
	src/fit/log_observations.c \
	src/fit/nccl_log.c \
	src/fit/nccl_log.h \
	src/fit/observations.c \
	src/fit/observations.h \
	src/fit/predict.c \
	src/fit/solver.c \
	src/fit/solver.h
