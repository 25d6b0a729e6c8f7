#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    double scale;
} scaled_name;

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Returns what follows the number, or NULL. strtod alone would also take hex, inf and nan. */
static const char *read_number(double *out, const char *text)
{
    text = skip_spaces(text);
    char *end;
    *out = strtod(text, &end);
    bool is_decimal = end > text && (size_t)(end - text) <= strspn(text, "0123456789+-.eE");
    return is_decimal && isfinite(*out) ? skip_spaces(end) : NULL;
}

bool ss_parse_number(double *out, const char *text)
{
    const char *rest = read_number(out, text);
    return rest != NULL && *rest == '\0';
}

static double scale_of(const char *name, const scaled_name *names)
{
    for (; names->name != NULL; names++) {
        size_t length = strlen(names->name);
        if (strncmp(name, names->name, length) == 0 && *skip_spaces(name + length) == '\0')
            return names->scale;
    }
    return 0;
}

/* Takes a prefix such as "G" or "Gi" off the front of *name. */
static double take_prefix(const char **name)
{
    static const char letters[] = "KMGTP";
    const char *found = **name == '\0' ? NULL : strchr(letters, toupper((unsigned char)**name));
    if (found == NULL)
        return 1;
    bool is_binary = (*name)[1] == 'i';
    *name += is_binary ? 2 : 1;
    return pow(is_binary ? 1024 : 1000, (double)(found - letters + 1));
}

/* 0 if the name is not a unit of this kind. Case matters: "b" is a bit and "B" a byte. */
static double unit_scale(const char *name, ss_quantity unit)
{
    static const scaled_name sizes[] = {{"B", 1}, {"bytes", 1}, {0}};
    static const scaled_name rates[] = {{"Bps", 1},     {"B/s", 1},       {"bps", 0.125},
                                        {"b/s", 0.125}, {"bit/s", 0.125}, {0}};
    static const scaled_name times[] = {{"s", 1},          {"ms", 1e-3},      {"us", 1e-6},
                                        {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}, {"ns", 1e-9},
                                        {"min", 60},       {"h", 3600},       {"hours", 3600},
                                        {"d", 86400},      {"days", 86400},   {0}};
    static const scaled_name counts[] = {{"k", 1e3}, {"K", 1e3},  {"M", 1e6}, {"B", 1e9},
                                         {"G", 1e9}, {"T", 1e12}, {0}};
    static const scaled_name flops[] = {
        {"f", 1},      {"F", 1},     {"FLOP", 1},  {"FLOPS", 1},  {"FLOPs", 1},
        {"FLOP/s", 1}, {"flops", 1}, {"Flops", 1}, {"flop/s", 1}, {0}};
    if (unit == SS_PLAIN)
        return 0;
    if (unit == SS_SECONDS || unit == SS_MANY)
        return scale_of(name, unit == SS_SECONDS ? times : counts);
    double prefix = take_prefix(&name);
    return prefix * scale_of(name, unit == SS_BYTES ? sizes : unit == SS_FLOPS ? flops : rates);
}

bool ss_parse_quantity(double *out, const char *text, ss_quantity unit)
{
    const char *name = read_number(out, text);
    if (name == NULL)
        return false;
    double scale = *name == '\0' ? 1 : unit_scale(name, unit);
    /* Dividing gives "5us" the very bits of 5e-6. */
    *out = unit == SS_SECONDS && scale > 0 && scale < 1 ? *out / round(1 / scale) : *out * scale;
    return scale > 0 && isfinite(*out);
}

bool ss_parse_reading(ss_reading *out, const char *text)
{
    static const char *const base_units[] = {[SS_BYTES] = "bytes",
                                             [SS_BYTES_PER_S] = "bytes/s",
                                             [SS_SECONDS] = "seconds",
                                             [SS_FLOPS] = "FLOPs"};
    *out = (ss_reading){0};
    out->unit = read_number(&out->value, text);
    if (out->unit == NULL || strpbrk(out->unit, "0123456789.,:;+-_") != NULL)
        return false;
    double scaled;
    for (ss_quantity unit = SS_BYTES; *out->unit != '\0' && unit <= SS_FLOPS; unit++)
        if (ss_parse_quantity(&scaled, text, unit))
            *out = (ss_reading){scaled, base_units[unit], true};
    return true;
}

static ss_short_text three_digits(double value, bool is_count, const char *unit)
{
    int decimals = is_count || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    ss_short_text out;
    snprintf(out.text, sizeof out.text, fabs(value) < 1e15 ? "%.*f%s" : "%.*e%s", decimals, value,
             unit);
    return out;
}

static ss_short_text long_time(double time_s)
{
    if (time_s < 100 * 60)
        return three_digits(time_s / 60, false, " min");
    return time_s < 48 * 3600 ? three_digits(time_s / 3600, false, " h")
                              : three_digits(time_s / 86400, false, " days");
}

ss_short_text ss_human(double value, ss_quantity unit)
{
    static const struct {
        double first_scale, step;
        const char *names[8];
    } ladders[] = {
        [SS_PLAIN] = {1, 1000, {"", " k", " M", " G", " T", " P"}},
        [SS_BYTES] = {1, 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"}},
        [SS_BYTES_PER_S] = {1, 1000, {" B/s", " kB/s", " MB/s", " GB/s", " TB/s", " PB/s"}},
        [SS_SECONDS] = {1e-9, 1000, {" ns", " us", " ms", " s"}},
        [SS_FLOPS] = {1e9, 1000, {" GFLOP/s", " TFLOP/s", " PFLOP/s"}},
        [SS_MANY] = {1, 1000, {"", " k", " M", " B", " T"}},
    };
    if (unit == SS_SECONDS && value >= 999.5)
        return long_time(value);
    const char *const *name = ladders[unit].names;
    value /= ladders[unit].first_scale;
    for (; fabs(value) >= ladders[unit].step - 0.5 && name[1] != NULL; name++)
        value /= ladders[unit].step;
    bool is_count = name == ladders[unit].names && value == floor(value);
    return three_digits(value, is_count, value == 0 && unit == SS_SECONDS ? " s" : *name);
}

ss_short_text ss_exact(double value)
{
    ss_short_text out;
    if (value == floor(value) && fabs(value) < 1e18)
        snprintf(out.text, sizeof out.text, "%lld", (long long)value);
    else
        snprintf(out.text, sizeof out.text, "%.12g", value);
    return out;
}
