/* The training programs whose files can be read. files.c has the tables of programs and formats. */
#ifndef SS_SCENARIO_RUNS_PROGRAMS_H
#define SS_SCENARIO_RUNS_PROGRAMS_H

#include "scenario/runs/config.h"

/* Adds a file's fields. A log's reader also sets the run's measurements. */
typedef int ss_config_reader(ss_config *config, const char *text, ss_error *err);

/* Whether only this format has such a line. */
typedef bool ss_own_line_test(const char *line);

/* Sets the keys that the table's rows do not. */
typedef void ss_config_mapper(ss_config *config);

ss_config_mapper ss_map_torchtitan, ss_map_megatron, ss_map_deepspeed, ss_map_accelerate;

/* The part of ss_map_megatron that is about the model. */
ss_config_mapper ss_map_megatron_model;

/* Sets train.dp and train.offload from these fields of a ZeRO stage and two devices. */
void ss_map_zero(ss_config *config, const char *stage, const char *optimizer_device,
                 const char *param_device);

ss_config_reader ss_read_torchtitan_log, ss_read_megatron_log;
ss_own_line_test ss_is_torchtitan_line, ss_is_megatron_line;

#endif
