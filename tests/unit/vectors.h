/* The cases of tests/vectors, whose answers come from running other projects' code. */
#ifndef TESTS_VECTORS_H
#define TESTS_VECTORS_H

#include "scenarios.h"

typedef struct {
    const cJSON *next, *input, *expected;
} vector_case;

vector_case open_vectors(const char *name);
bool next_case(vector_case *vector);

#define FOR_EACH_CASE(vector, name) \
    for (vector_case vector = open_vectors(name); next_case(&vector);)

bool expects_refusal(const vector_case *vector);

/* Members of an object. */
int64_t int_in(const cJSON *object, const char *name);
double real_in(const cJSON *object, const char *name);
const char *text_in(const cJSON *object, const char *name);
const char *json_in(const cJSON *object, const char *name);
ss_shape shape_in(const cJSON *object, const char *name);
double item_in(const cJSON *object, const char *name, int64_t index);

/* As JSON, to compare with json_in. */
const char *shape_text(const ss_shape *shape);
const char *shapes_text(const ss_shapes *shapes);

/* The place of a word among those of a key. */
int choice_of(ss_key key, const char *word);

/* The vectors' f32 as a scenario's fp32. */
const char *dtype_in(const cJSON *object, const char *name, const char *fallback);

#endif
