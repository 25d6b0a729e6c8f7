/* Failures travel as a status code plus one message; only the command line prints them. */
#ifndef SS_BASE_ERROR_H
#define SS_BASE_ERROR_H

#define SS_PRINTF(text, first) __attribute__((format(printf, text, first)))

enum {
    SS_OK = 0,
    SS_EFAILED = 1, /* not the user's fault: a crash, a deadlock, a full disk */
    SS_EINVALID = 2 /* bad input, or an impossible combination */
};

typedef struct {
    char message[1024];
} ss_error;

/* Blanks control characters: users' text must neither break a line nor steer the terminal. */
void ss_make_printable(char *text);

void ss_error_set(ss_error *err, const char *format, ...) SS_PRINTF(2, 3);

/* Puts "CONTEXT: " before the message. */
void ss_error_prefix(ss_error *err, const char *format, ...) SS_PRINTF(2, 3);

#define ss_invalid(err, ...) (ss_error_set(err, __VA_ARGS__), SS_EINVALID)
#define ss_failed(err, ...) (ss_error_set(err, __VA_ARGS__), SS_EFAILED)

/* Returns a failure to the caller. Safe because memory belongs to pools. */
#define SS_TRY(call)             \
    do {                         \
        int try_status = (call); \
        if (try_status != SS_OK) \
            return try_status;   \
    } while (0)

/* As SS_TRY, and says where the failure happened. */
#define SS_TRY_IN(call, err, ...)              \
    do {                                       \
        int try_status = (call);               \
        if (try_status != SS_OK) {             \
            ss_error_prefix(err, __VA_ARGS__); \
            return try_status;                 \
        }                                      \
    } while (0)

#endif
