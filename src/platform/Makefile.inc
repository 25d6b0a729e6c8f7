libsimshard_a_SOURCES += \
	src/platform/cluster.c \
	src/platform/cluster.h \
	src/platform/cores.c \
	src/platform/cores.h \
	src/platform/machine.c \
	src/platform/machine.h \
	src/platform/wiring.c \
	src/platform/wiring.h \
	src/platform/xml.c \
	src/platform/xml.h \
	src/platform/xml_props.c \
	src/platform/xml_props.h \
	src/platform/xml_scan.c \
	src/platform/xml_scan.h \
	src/platform/xml_size.c \
	src/platform/xml_size.h \
	src/platform/xml_unused.c \
	src/platform/xml_unused.h \
	src/platform/xml_walk.c \
	src/platform/xml_walk.h
