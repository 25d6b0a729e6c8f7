/*
 * Memory along a program. The host allocates and frees as it issues operations, so the bytes that
 * are live at each point follow from the program alone, however long its operations take.
 */
#ifndef SS_PROGRAM_MEMORY_H
#define SS_PROGRAM_MEMORY_H

#include "program/program.h"

typedef struct {
    int64_t of[SS_MEMORY_KINDS], total;
} ss_memory;

/* Both count from the start of the program. */
typedef struct {
    ss_memory peak, end;
} ss_memory_use;

ss_memory_use ss_memory_use_of(const ss_program *program);

/* a + times x b. */
ss_memory ss_memory_add(ss_memory a, int64_t times, ss_memory b);
ss_memory ss_lasting_memory(const ss_program *program);

#endif
