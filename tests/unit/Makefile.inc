check_PROGRAMS += tests/unit/unit
tests_unit_unit_CFLAGS = $(AM_CFLAGS) $(CUNIT_CFLAGS) -DVECTORS_FOLDER='"$(abs_srcdir)/tests/vectors/"'
tests_unit_unit_LDADD = $(LDADD) $(CUNIT_LIBS)
tests_unit_unit_SOURCES = \
	tests/unit/activations.c \
	tests/unit/adapters.c \
	tests/unit/base.c \
	tests/unit/blocks.c \
	tests/unit/collectives.c \
	tests/unit/convolution_branches.c \
	tests/unit/convolution_costs.c \
	tests/unit/convolutions.c \
	tests/unit/cores.c \
	tests/unit/data.c \
	tests/unit/data_parallel.c \
	tests/unit/embedding_costs.c \
	tests/unit/embedding_fields.c \
	tests/unit/embeddings.c \
	tests/unit/experts.c \
	tests/unit/harness.c \
	tests/unit/harness.h \
	tests/unit/host.c \
	tests/unit/layout.c \
	tests/unit/links.c \
	tests/unit/links.h \
	tests/unit/matmuls.c \
	tests/unit/memory.c \
	tests/unit/nccl_costs.c \
	tests/unit/networks.c \
	tests/unit/node_types.c \
	tests/unit/offload.c \
	tests/unit/optimizer.c \
	tests/unit/optimizer_costs.c \
	tests/unit/presets.c \
	tests/unit/properties.c \
	tests/unit/random.c \
	tests/unit/random.h \
	tests/unit/resharding.c \
	tests/unit/resharding_costs.c \
	tests/unit/scenarios.c \
	tests/unit/scenarios.h \
	tests/unit/schedules.c \
	tests/unit/simulator.c \
	tests/unit/slowdowns.c \
	tests/unit/sweeps.c \
	tests/unit/textbook.c \
	tests/unit/textbook.h \
	tests/unit/training.c \
	tests/unit/transformer_traffic.c \
	tests/unit/transformer_work.c \
	tests/unit/vectors.c \
	tests/unit/vectors.h \
	tests/unit/zero.c

EXTRA_DIST += \
	tests/vectors/data_parallel.json \
	tests/vectors/distconv_halo.json \
	tests/vectors/dtensor.json \
	tests/vectors/embedding_cost.json \
	tests/vectors/embedding_partition.json \
	tests/vectors/embedding_shards.json \
	tests/vectors/imbalance.json \
	tests/vectors/layout.json \
	tests/vectors/reshard_1d_and_edge.json \
	tests/vectors/reshard_2d_all_pairs.json \
	tests/vectors/reshard_3d_sample.json \
	tests/vectors/reshard_moves.json \
	tests/vectors/schedules.json \
	tests/vectors/shampoo_assign.json \
	tests/vectors/shampoo_block_cost.json \
	tests/vectors/shampoo_blocks.json \
	tests/vectors/shampoo_distributors.json \
	tests/vectors/shampoo_recover.json \
	tests/vectors/shampoo_schedule.json
