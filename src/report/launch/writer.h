/* Writes one program's flags, by the table that `import` reads them with. */
#ifndef SS_REPORT_LAUNCH_WRITER_H
#define SS_REPORT_LAUNCH_WRITER_H

#include "program/plan.h"

typedef struct {
    ss_pool *pool;
    const ss_plan *plan;
    const ss_scenario *scenario;
    const cJSON *table;
    bool overrides_a_file; /* so a switch that is off must be written too */
    ss_buffer flags;
    ss_texts fields_on, warnings;
} ss_flag_writer;

void ss_write_word(ss_flag_writer *w, const char *field, const char *word);
void ss_write_number(ss_flag_writer *w, const char *field, double number);
void ss_write_switch(ss_flag_writer *w, const char *field, bool is_on);

/* A flag with several values. */
void ss_write_words(ss_flag_writer *w, const char *field, const ss_texts *words);

/* The flags of the table's rows. */
void ss_write_rows(ss_flag_writer *w);

/* The value of a key by its path; NULL if it has none, or if simshard has no such key. */
const cJSON *ss_written_value(const ss_flag_writer *w, const char *path);

/* Whether a key that is true has an effect on this point. */
bool ss_acts(const ss_flag_writer *w, ss_key key);

void ss_write_torchtitan(ss_flag_writer *w);
void ss_write_megatron(ss_flag_writer *w);

#endif
