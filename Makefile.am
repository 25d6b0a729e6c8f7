AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(SIMGRID_CFLAGS) $(CJSON_CFLAGS)
# No fused multiply-adds, so that equal input gives equal bytes on every processor.
AM_CFLAGS = -std=c11 -ffp-contract=off $(WARNING_CFLAGS)
ARFLAGS = cr
LDADD = libsimshard.a $(SIMGRID_LIBS) $(CJSON_LIBS)

bin_PROGRAMS = simshard
noinst_LIBRARIES = libsimshard.a
noinst_PROGRAMS =
EXTRA_DIST = README.md
CLEANFILES =

include src/Makefile.inc
include tools/Makefile.inc
include tests/Makefile.inc
include doc/Makefile.inc
