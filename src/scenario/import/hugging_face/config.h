/* A config.json while it is read: its fields as its family sees them, and the model so far. */
#ifndef SS_SCENARIO_IMPORT_HUGGING_FACE_CONFIG_H
#define SS_SCENARIO_IMPORT_HUGGING_FACE_CONFIG_H

#include "io/text.h"
#include "scenario/import/source.h"
#include "scenario/keys.h"

typedef struct {
    ss_pool *pool;
    ss_source *source;
    const cJSON *config; /* of the language model */
    const cJSON *family;
    const char *model_type;
    cJSON *model;
} ss_hf;

#define SS_HF_WARN(im, ...) \
    SS_PUSH((im)->pool, (im)->source->warnings, ss_format((im)->pool, __VA_ARGS__))

/* What the family's entry in hugging_face.json has for a field, or NULL if it ignores the field. */
const cJSON *ss_hf_default(const ss_hf *im, const char *field);

/* The field's value or default. NULL if the family ignores it, or the config sets it to null. A dot
 * leads into a nested object. */
const cJSON *ss_hf_value(const ss_hf *im, const char *field);

/* Leaves *out as it is if there is no value. */
int ss_hf_number(int64_t *out, const ss_hf *im, const char *field, const ss_type *type,
                 ss_error *err);

/* Takes the value. NULL unsets the key. */
void ss_hf_set(const ss_hf *im, ss_key key, cJSON *value);

/* The number that a key has been given, or 0. */
int64_t ss_hf_get(const ss_hf *im, ss_key key);

#endif
