libsimshard_a_SOURCES =
include src/base/Makefile.inc
include src/io/Makefile.inc
include src/scenario/Makefile.inc
include src/platform/Makefile.inc
include src/cost/Makefile.inc
include src/comm/Makefile.inc
include src/program/Makefile.inc
include src/train/Makefile.inc
include src/workload/Makefile.inc
include src/sim/Makefile.inc
include src/results/Makefile.inc
include src/sweep/Makefile.inc
include src/fit/Makefile.inc
include src/report/Makefile.inc
include src/cli/Makefile.inc

simshard_SOURCES = src/cli/main.c $(command_sources)

scenario_files = \
	scenarios/all-reduce.json \
	scenarios/criteo.json \
	scenarios/deepseek-v3.json \
	scenarios/fine-tune-70b.json \
	scenarios/hsdp.json \
	scenarios/llama-405b.json \
	scenarios/llama-70b.json \
	scenarios/older-nodes.json \
	scenarios/planners.json \
	scenarios/ring-of-nodes.json \
	scenarios/ring-orders.json \
	scenarios/schedules.json \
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
	platforms/dgx-h100-superpod.json \
	platforms/dgx-h100.json \
	platforms/dgx1-v100.json \
	platforms/gb200-nvl72.json \
	platforms/gcp-a3-mega.json \
	platforms/gcp-a4.json \
	platforms/mixed-h100-a100.json \
	platforms/square-v100.json \
	platforms/dgx1-v100.xml \
	platforms/fat-tree.xml \
	platforms/h100-64.xml \
	platforms/ring-of-nodes.xml

data_files = \
	src/data/constants/compute.fitted.json \
	src/data/constants/compute.json \
	src/data/constants/network.fitted.json \
	src/data/constants/network.json \
	src/data/constants/ranges.fitted.json \
	src/data/constants/ranges.json \
	src/data/defaults.json \
	src/data/gpus.json \
	src/data/hugging_face.json \
	src/data/launchers/accelerate.json \
	src/data/launchers/deepspeed.json \
	src/data/launchers/megatron.json \
	src/data/launchers/torchtitan.json \
	src/data/models/criteo.json \
	src/data/models/deepseek-v3.json \
	src/data/models/gpt-oss-120b.json \
	src/data/models/gpt2.json \
	src/data/models/llama3-405b.json \
	src/data/models/llama3-70b.json \
	src/data/models/llama3-8b.json \
	src/data/models/mixtral-8x7b.json \
	src/data/models/qwen3-235b-a22b.json \
	src/data/models/qwen3-30b-a3b.json \
	src/data/models/resnet50.json \
	src/data/models/scaffold.json

page_files = \
	src/report/page/bars.js \
	src/report/page/charts.js \
	src/report/page/curves.js \
	src/report/page/dom.js \
	src/report/page/download.js \
	src/report/page/heat.js \
	src/report/page/keys.js \
	src/report/page/measured.js \
	src/report/page/menus.js \
	src/report/page/page.css \
	src/report/page/point.js \
	src/report/page/results.js \
	src/report/page/sorting.js \
	src/report/page/sweep.js \
	src/report/page/tables.js \
	src/report/page/timeline.js \
	src/report/page/trace.js \
	src/report/page/units.js \
	src/report/page/view.js \
	src/report/page/warnings.js \
	src/report/page/zoom.js

# Rules for the files that are compiled in, so that their names work from any directory.
shipped_files = $(scenario_files) $(platform_files) $(data_files) $(page_files)
nodist_libsimshard_a_SOURCES = shipped_files.c
EXTRA_DIST += $(shipped_files)
CLEANFILES += shipped_files.c

shipped_files.c: tools/embed $(shipped_files) $(CHARTJS) Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/tools/embed $(srcdir) $(shipped_files) $(CHARTJS_ENTRY) \
		>$@.tmp && mv $@.tmp $@
