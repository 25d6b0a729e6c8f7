/* Numbers with units, read from text and written for people. */
#ifndef SS_BASE_UNITS_H
#define SS_BASE_UNITS_H

#include <stdbool.h>

/* SS_MANY is a count that may be written as "15T" or "300B". */
typedef enum { SS_PLAIN, SS_BYTES, SS_BYTES_PER_S, SS_SECONDS, SS_FLOPS, SS_MANY } ss_quantity;

/* Reads all of `text` as a finite decimal number. */
bool ss_parse_number(double *out, const char *text);

/* Reads a number with an optional unit of this kind, such as "400Gbps", into bytes and seconds. */
bool ss_parse_quantity(double *out, const char *text, ss_quantity unit);

/* A number in whatever unit an instrument printed: "70000 MiB", "41 %", "250.5 W". */
typedef struct {
    double value;
    const char *unit; /* "bytes", "seconds" and so on where the prefix is known, else as written */
    bool is_scaled;   /* to that base unit */
} ss_reading;

bool ss_parse_reading(ss_reading *out, const char *text);

/* Returned by value, so that several can be arguments of one printf. */
typedef struct {
    char text[32];
} ss_short_text;

/* Three significant digits and the fitting prefix: "1.25 GiB", "37.6 ms", "450 GB/s". */
ss_short_text ss_human(double value, ss_quantity unit);

/* For other programs: whole numbers in full, others to 12 significant digits. */
ss_short_text ss_exact(double value);

#endif
