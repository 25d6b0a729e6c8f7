/*
 * One training program's settings under its own names, called fields, whichever files they came in.
 * The program's table in src/data/launchers/ has
 *
 *     "defaults":  every field that bears on time or memory, with its value when absent
 *     "keys":      the fields that stand for one key each; import and export share these rows
 *     "renamed":   older names of fields
 *     "opposites": flags that turn a field off
 *     "harmless":  patterns of names that have no bearing
 *     "known_by":  top-level names, one of which every configuration of the program has
 *     "common":    fields whose flags other programs have too, so that they tell nothing
 *
 * A row of "keys" is "seq_length": "train.seq_len", or an object with "key", and optionally
 * "values" (theirs to ours, or to null for nothing), "if" (a field that must be on) and "unless" (a
 * value that says nothing). The program's .c file maps the rest. Reading a field marks it as used,
 * and what is left unused is reported, so a field that nobody has thought of is never dropped
 * silently.
 */
#ifndef SS_SCENARIO_RUNS_CONFIG_H
#define SS_SCENARIO_RUNS_CONFIG_H

#include "scenario/runs/run.h"

typedef struct {
    const char *name, *label;
    const cJSON *value;
    bool is_expansion; /* the value is text such as "$TP", and counts as unknown */
    bool is_dumped;    /* the program printed it among hundreds; nobody need have set it */
    bool is_used;
} ss_config_field;

typedef struct {
    ss_pool *pool;
    ss_real_run *run;
    const cJSON *table;
    const char *label; /* of the file being read, and afterwards of the last one */
    bool has_defaults; /* some file is whole, so a field that is absent has its default */
    bool has_dump, has_expansions;
    SS_VECTOR(ss_config_field) fields;
    ss_map index_of;
    ss_texts repeated; /* fields that one file gives different values */
    int status;        /* of the first bad value; the functions below go on without it */
    ss_error error;
} ss_config;

/* A row of "keys". */
typedef struct {
    const char *field, *key, *condition;
    const cJSON *values, *neutral;
} ss_config_row;

const cJSON *ss_launcher_table(ss_pool *pool, const char *program);
ss_config_row ss_config_row_of(const cJSON *json);

/* For readers. Today's name of a field, and its default, which is NULL if the table lacks it. */
const char *ss_config_name(const cJSON *table, const char *name);
const cJSON *ss_config_default(const cJSON *table, const char *name);

/* The field with today's `name`, or NULL. */
ss_config_field *ss_config_find(const ss_config *config, const char *name);

/* Adds or replaces a field. The result is valid until the next call. */
ss_config_field *ss_config_add(ss_config *config, const char *name, const cJSON *value);

/* Adds the leaves of nested objects under their dotted names. */
void ss_config_add_tree(ss_config *config, const cJSON *tree);

/* For mappers. What is absent, null, "auto" or an expansion gives NULL, NAN, false or "". */
const cJSON *ss_config_value(ss_config *config, const char *name);
double ss_config_number(ss_config *config, const char *name);
bool ss_config_is_on(ss_config *config, const char *name);
const char *ss_config_text(ss_config *config, const char *name);
bool ss_config_is(ss_config *config, const char *name, const char *word);

/* A list, or text with commas. */
ss_texts ss_config_list(ss_config *config, const char *name);

/* A whole number from 1, such as a degree. */
double ss_config_count(ss_config *config, const char *name);

/* The same, or `fallback` for a field that is absent or null. An expansion still gives NAN. */
double ss_config_count_or(ss_config *config, const char *name, double fallback);

/* Whether a file names the field, with whatever value. */
bool ss_config_has(const ss_config *config, const char *name);

/* Marks the fields that match a pattern as used, since they have no effect in this run. */
void ss_config_pass_over(ss_config *config, const char *pattern);

/* Reports that simshard cannot simulate the field's value. */
void ss_config_lacks(ss_config *config, const char *name);

/*
 * Sets the key that the field `from` determines; NULL and NAN set nothing. If simshard has no such
 * key or word, the field is reported instead.
 */
void ss_config_put(ss_config *config, const char *key, const cJSON *value, const char *from);
void ss_config_put_number(ss_config *config, const char *key, double value, const char *from);
void ss_config_put_word(ss_config *config, const char *key, const char *word, const char *from);
void ss_config_put_flag(ss_config *config, const char *key, bool flag, const char *from);

/* Sets train.dp, with n_shards or else, if that is NAN, with a number of replicas. */
void ss_config_put_sharding(ss_config *config, const char *dp, double shards, double replicas,
                            const char *from);

/* Sets the keys of the table's rows. */
void ss_config_put_rows(ss_config *config);

/* Warns of the fields that nothing used, and of expansions. */
void ss_config_report(ss_config *config);

#endif
