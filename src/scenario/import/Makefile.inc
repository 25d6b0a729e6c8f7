libsimshard_a_SOURCES += \
	src/scenario/import/formats.h \
	src/scenario/import/hugging_face.c \
	src/scenario/import/import.c \
	src/scenario/import/import.h \
	src/scenario/import/simgrid_xml.c \
	src/scenario/import/source.h \
	src/scenario/import/tables.c \
	src/scenario/import/topology.c
