# Each folder includes only those listed before it.
libsimshard_a_SOURCES =
include src/base/Makefile.inc
include src/scenario/Makefile.inc
include src/scenario/import/Makefile.inc
include src/platform/Makefile.inc
include src/shard/Makefile.inc
include src/model/Makefile.inc
include src/comm/Makefile.inc
include src/plan/Makefile.inc
include src/sim/Makefile.inc
include src/sweep/Makefile.inc
include src/fit/Makefile.inc
include src/report/Makefile.inc

simshard_SOURCES = src/cli/main.c $(command_sources)
command_sources = \
	src/cli/calibrate.c \
	src/cli/closeup.c \
	src/cli/closeup.h \
	src/cli/commands.c \
	src/cli/commands.h \
	src/cli/imbalance.c \
	src/cli/list.c \
	src/cli/merge.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/output.c \
	src/cli/output.h \
	src/cli/plan.c \
	src/cli/platform.c \
	src/cli/progress.c \
	src/cli/progress.h \
	src/cli/results.c \
	src/cli/results.h \
	src/cli/search.c \
	src/cli/simulate.c

scenario_files = \
	scenarios/all-reduce.json \
	scenarios/criteo.json \
	scenarios/hsdp.json \
	scenarios/llama-405b.json \
	scenarios/llama-70b.json \
	scenarios/planners.json \
	scenarios/ring-of-nodes.json \
	scenarios/ring-orders.json \
	scenarios/slow-network.json \
	scenarios/solver.json \
	scenarios/special-cases.json \
	scenarios/straggler.json \
	scenarios/trainers.json \
	scenarios/unet.json

platform_files = \
	platforms/alcf-polaris.json \
	platforms/aws-p4d.json \
	platforms/aws-p5.json \
	platforms/azure-ndv4.json \
	platforms/cscs-alps.json \
	platforms/dgx-a100.json \
	platforms/dgx-b200.json \
	platforms/dgx-h100.json \
	platforms/dgx1-v100.json \
	platforms/gb200-nvl72.json \
	platforms/gcp-a3-mega.json \
	platforms/gcp-a4.json \
	platforms/square-v100.json \
	platforms/dgx1-v100.xml \
	platforms/fat-tree.xml \
	platforms/h100-64.xml \
	platforms/ring-of-nodes.xml

data_files = \
	src/data/constants.json \
	src/data/defaults.json \
	src/data/fitted.json \
	src/data/gpus.json \
	src/data/hugging_face.json \
	src/data/models/criteo.json \
	src/data/models/gpt2.json \
	src/data/models/llama3-405b.json \
	src/data/models/llama3-70b.json \
	src/data/models/llama3-8b.json \
	src/data/models/scaffold.json

page_files = \
	src/report/page/charts.js \
	src/report/page/page.css \
	src/report/page/point.js \
	src/report/page/sweep.js \
	src/report/page/tables.js

# Rules for the files that are compiled in, so that their names work from any directory.
shipped_files = $(scenario_files) $(platform_files) $(data_files) $(page_files)
nodist_libsimshard_a_SOURCES = shipped_files.c
EXTRA_DIST += $(shipped_files)
CLEANFILES += shipped_files.c

shipped_files.c: tools/embed $(shipped_files) $(CHARTJS) Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/tools/embed $(srcdir) $(shipped_files) $(CHARTJS_ENTRY) \
		>$@.tmp && mv $@.tmp $@
