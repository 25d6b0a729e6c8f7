/* What a config.json says of experts, and of the attention that comes with them. */
#ifndef SS_SCENARIO_IMPORT_HUGGING_FACE_EXPERTS_H
#define SS_SCENARIO_IMPORT_HUGGING_FACE_EXPERTS_H

#include "scenario/import/hugging_face/config.h"

/* Once the fields that only need renaming are in the model. Refuses experts in a dense family. */
int ss_hf_read_experts(const ss_hf *im, ss_error *err);

#endif
