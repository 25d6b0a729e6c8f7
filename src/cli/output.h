/* Output files. Text goes out at once and unbuffered, so a kill leaves every finished row. */
#ifndef SS_CLI_OUTPUT_H
#define SS_CLI_OUTPUT_H

#include "cli/options.h"

typedef struct {
    const char *path; /* NULL for an output that was not asked for, which takes anything */
    int descriptor;
} ss_output;

/* "-" is standard output. Keeps so many bytes of the file, and goes on after them. */
int ss_output_open(ss_output *out, const char *path, int64_t kept_bytes, ss_error *err);

/* Writes the text, and clears it. */
int ss_output_write(const ss_output *output, ss_buffer *text, ss_error *err);
int ss_output_close(ss_output *output, ss_error *err);

/* The three in one, to a path or to standard output. */
int ss_write_file(const char *path, ss_buffer *text, ss_error *err);
int ss_print(ss_buffer *text, ss_error *err);

/* Refuses outputs that cannot be made, that share a place, or that would replace an input. */
int ss_check_outputs(const ss_arguments *args, const ss_texts *inputs, ss_error *err);

/* Whether --json or an output file takes the table's place. */
bool ss_replaces_table(const ss_arguments *args);

/* Has text fit COLUMNS if that is set, or else the terminal that standard output is. */
void ss_adopt_terminal_width(void);

#endif
