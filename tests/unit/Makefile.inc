check_PROGRAMS += tests/unit/unit
tests_unit_unit_CFLAGS = $(AM_CFLAGS) $(CUNIT_CFLAGS) -DVECTORS_FOLDER='"$(abs_srcdir)/tests/vectors/"'
tests_unit_unit_LDADD = $(LDADD) $(CUNIT_LIBS)
tests_unit_unit_SOURCES = \
	tests/unit/harness.c \
	tests/unit/harness.h \
	tests/unit/properties.c \
	tests/unit/random.c \
	tests/unit/random.h \
	tests/unit/scenarios.c \
	tests/unit/scenarios.h
