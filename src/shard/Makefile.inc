libsimshard_a_SOURCES += \
	src/shard/blocks.c \
	src/shard/blocks.h \
	src/shard/buffers.c \
	src/shard/buffers.h \
	src/shard/halo.c \
	src/shard/halo.h \
	src/shard/imbalance.c \
	src/shard/imbalance.h \
	src/shard/layout.c \
	src/shard/layout.h \
	src/shard/partition.c \
	src/shard/partition.h \
	src/shard/placement.c \
	src/shard/placement.h \
	src/shard/preconditioner.c \
	src/shard/preconditioner.h \
	src/shard/reshard.h \
	src/shard/reshard_moves.c \
	src/shard/reshard_planners.c \
	src/shard/reshard_search.c \
	src/shard/shape.c \
	src/shard/shape.h \
	src/shard/tables.c \
	src/shard/tables.h
