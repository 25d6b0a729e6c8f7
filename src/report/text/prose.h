/* Text for a terminal. */
#ifndef SS_REPORT_TEXT_PROSE_H
#define SS_REPORT_TEXT_PROSE_H

#include "base/buffer.h"
#include "io/json.h"

/* 100 columns unless it is set. Tables use all of the width, and sentences at most 100. */
void ss_set_terminal_width(int columns);
int ss_terminal_width(void);

/* Appends text from the buffer's present column on, wrapped and indented, and then a line end. */
void ss_append_wrapped(ss_buffer *out, const char *text, int indent);

/* The columns that text takes, counting one for each character. */
int ss_text_width(const char *text);

/* A user's text made fit for a cell: no control characters, and at most `width` columns. */
const char *ss_fit_text(ss_pool *pool, const char *text, int width);

/* Pads on the left, or for a negative width on the right. */
void ss_append_padded(ss_buffer *out, const char *text, int width);

/* A JSON list of layouts as "R,R > S0,R". */
const char *ss_chain_text(ss_pool *pool, const cJSON *layouts);

#endif
