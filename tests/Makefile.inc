TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = SIMSHARD_BUILD_DIR='$(abs_builddir)' SIMSHARD_SOURCE_DIR='$(abs_srcdir)'; \
	export SIMSHARD_BUILD_DIR SIMSHARD_SOURCE_DIR;
check_PROGRAMS =
TESTS = $(check_PROGRAMS) $(cli_tests)
EXTRA_DIST += tests/cli/lib.sh $(cli_tests)

cli_tests =
cli_tests += tests/cli/slurm.sh

include tests/unit/Makefile.inc
