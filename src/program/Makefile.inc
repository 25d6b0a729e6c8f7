libsimshard_a_SOURCES += \
	src/program/allocator.c \
	src/program/allocator.h \
	src/program/builder.c \
	src/program/builder.h \
	src/program/least_time.c \
	src/program/least_time.h \
	src/program/longest_path.c \
	src/program/longest_path.h \
	src/program/memory.c \
	src/program/memory.h \
	src/program/mesh.c \
	src/program/mesh.h \
	src/program/plan.c \
	src/program/plan.h \
	src/program/program.c \
	src/program/program.h \
	src/program/repeats.c \
	src/program/repeats.h \
	src/program/shape.c \
	src/program/shape.h
