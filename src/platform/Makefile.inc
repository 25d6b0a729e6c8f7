libsimshard_a_SOURCES += \
	src/platform/cluster.c \
	src/platform/cluster.h \
	src/platform/machine.c \
	src/platform/machine.h \
	src/platform/network/fat_tree.c \
	src/platform/network/ring.c \
	src/platform/node_type.c \
	src/platform/node_type.h \
	src/platform/rail.c \
	src/platform/rail.h \
	src/platform/slow.c \
	src/platform/wiring.c \
	src/platform/wiring.h \
	src/platform/xml/export.c \
	src/platform/xml/export.h \
	src/platform/xml/hosts.c \
	src/platform/xml/hosts.h \
	src/platform/xml/props.c \
	src/platform/xml/props.h \
	src/platform/xml/scan.c \
	src/platform/xml/scan.h \
	src/platform/xml/size.c \
	src/platform/xml/size.h \
	src/platform/xml/unused.c \
	src/platform/xml/unused.h \
	src/platform/xml/walk.c \
	src/platform/xml/walk.h
