AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(SIMGRID_CFLAGS) $(CJSON_CFLAGS) $(CMINPACK_CFLAGS) \
	$(EXPAT_CFLAGS) $(YAML_CFLAGS)
# No fused multiply-adds, so that equal input gives equal bytes on every processor.
AM_CFLAGS = -std=c11 -ffp-contract=off $(WARNING_CFLAGS)
AM_CXXFLAGS = -std=c++17 $(TOML_CFLAGS) $(WARNING_CFLAGS)
ARFLAGS = cr
LDADD = libsimshard.a $(SIMGRID_LIBS) $(CJSON_LIBS) $(CMINPACK_LIBS) $(EXPAT_LIBS) $(YAML_LIBS) \
	$(TOML_LIBS)

bin_PROGRAMS = simshard
noinst_LIBRARIES = libsimshard.a
noinst_PROGRAMS =
EXTRA_DIST = README.md .ci/run .clang-format .clang-tidy .gitattributes .gitignore
CLEANFILES = scenario.schema.json

# The program has these compiled in; the copies are for users to start their own from.
nobase_pkgdata_DATA = $(scenario_files) $(platform_files)
pkgdata_DATA = scenario.schema.json

scenario.schema.json: simshard$(EXEEXT)
	$(AM_V_GEN)./simshard$(EXEEXT) list schema >$@.tmp && mv $@.tmp $@

include src/Makefile.inc
include tools/Makefile.inc
include tests/Makefile.inc
include doc/Makefile.inc

# The version reaches the code as a flag, which make does not watch.
$(libsimshard_a_OBJECTS) $(simshard_OBJECTS): $(srcdir)/configure.ac
