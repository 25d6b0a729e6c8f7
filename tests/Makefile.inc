TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = SIMSHARD_BUILD_DIR='$(abs_builddir)' SIMSHARD_SOURCE_DIR='$(abs_srcdir)'; \
	export SIMSHARD_BUILD_DIR SIMSHARD_SOURCE_DIR;
check_PROGRAMS =
TESTS = $(check_PROGRAMS) $(cli_tests) $(slow_tests)
EXTRA_DIST += tests/fixtures tests/install.sh tests/cli/lib.sh $(cli_tests) $(slow_tests)

# These take long, so CI runs them once and not again under sanitizers or distcheck.
slow_tests =
slow_tests += tests/cli/docs.sh
slow_tests += tests/cli/report.sh
EXTRA_DIST += tests/cli/report_browser.js tests/cli/report_cases.js tests/cli/report_probe.js
EXTRA_DIST += tests/cli/report_point.js tests/cli/report_sweep.js tests/cli/report_text.js
slow_tests += tests/cli/bench.sh
slow_tests += tests/cli/limits.sh
slow_tests += tests/cli/slurm.sh

cli_tests =
cli_tests += tests/cli/refusals.sh
cli_tests += tests/cli/sweeps.sh
cli_tests += tests/cli/fingerprints.sh
cli_tests += tests/cli/unheeded.sh
cli_tests += tests/cli/calibrate.sh
cli_tests += tests/cli/nccl_logs.sh
cli_tests += tests/cli/xml.sh
cli_tests += tests/cli/published.sh
cli_tests += tests/cli/completion.sh
cli_tests += tests/cli/inputs.sh
cli_tests += tests/cli/layout.sh
cli_tests += tests/cli/manual.sh
cli_tests += tests/cli/schema.sh
cli_tests += tests/cli/studies.sh
cli_tests += tests/cli/trace.sh
cli_tests += tests/cli/verdict.sh
cli_tests += tests/cli/refit.sh
cli_tests += tests/cli/own_networks.sh
cli_tests += tests/cli/fine_tuning.sh
cli_tests += tests/cli/cures.sh
cli_tests += tests/cli/clusters.sh
cli_tests += tests/cli/whole_run.sh
cli_tests += tests/cli/import.sh
cli_tests += tests/cli/table.sh

include tests/unit/Makefile.inc
include tests/fuzz/Makefile.inc
