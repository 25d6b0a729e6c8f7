libsimshard_a_SOURCES += \
	src/io/csv.c \
	src/io/csv.h \
	src/io/file.c \
	src/io/file.h \
	src/io/json.c \
	src/io/json.h \
	src/io/numeral.c \
	src/io/numeral.h \
	src/io/sheet.c \
	src/io/sheet.h \
	src/io/sheet_layout.c \
	src/io/sheet_layout.h \
	src/io/shipped.c \
	src/io/shipped.h \
	src/io/spill.c \
	src/io/spill.h \
	src/io/text.c \
	src/io/text.h
