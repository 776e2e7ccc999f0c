/*
 * What a supervisor and a worker say to each other. A worker serves requests until its channel ends, then closes its
 * devices and exits. It answers in lines, of which the first is its greeting.
 */
#ifndef GV_RUNNER_SUPERVISOR_PROTOCOL_H
#define GV_RUNNER_SUPERVISOR_PROTOCOL_H

#include <gpuvet/supervisor.h>
#include <gpuvet/text.h>

#include "base/arena.h"

#include <stdio.h>

typedef enum gv_request_kind {
    GV_REQUEST_LIST = 'L',    /* for a report of every device */
    GV_REQUEST_PLAN = 'P',    /* for a planned report */
    GV_REQUEST_CHECKS = 'C',  /* for a report of each check */
    GV_REQUEST_JOBS = 'J',    /* for a report of each job */
    GV_REQUEST_COMPILE = 'M', /* for a module */
} gv_request_kind;

/* The first character of each line that a worker sends. */
enum {
    GV_ANSWER_GREETING = 'V',
    GV_ANSWER_MIXED = 'X',    /* nothing: it has loaded more than one back end */
    GV_ANSWER_BEGAN = 'B',    /* the id of a check or job */
    GV_ANSWER_PROGRESS = 'P', /* a gv_progress_answer */
    GV_ANSWER_REPORT = 'R',   /* compact JSON */
    GV_ANSWER_ERROR = 'E',    /* a gv_error */
    GV_ANSWER_WARNINGS = 'W', /* the parts of a module, in this order */
    GV_ANSWER_INTERFACE = 'I',
    GV_ANSWER_WORDS = 'M',
    GV_ANSWER_SECONDS = 'S',
};

typedef struct gv_progress_answer {
    double share_done, rate;
    uint64_t errors;
    char rate_unit[16];
} gv_progress_answer;

typedef struct gv_request {
    gv_request_kind kind;
    gv_options options;
    gv_scope scope;
    const gv_report *devices; /* to run on */
    bool by_uuid;             /* the device is an engine's, and has another index in the worker */
    bool after_trouble;       /* so nothing is to start in the background, where it could crash again */
    const char *const *check_ids;
    size_t check_count;
    gv_jobs jobs;
    size_t first_job;
    const char *path;
    gv_compile_options compile;
} gv_request;

/* The version and the layout of a request. Both sides must have the same, since structs travel as they are. */
gv_short_text gv_greeting(void);

/* Fits gv_child_send. */
void gv_write_request(const void *request, FILE *stream);

/* GV_ERROR_IO at the channel's end. Clear the request and the arena even if this fails. */
gv_status gv_read_request(FILE *stream, gv_arena *arena, gv_request *request, gv_error *error);
void gv_clear_request(gv_request *request);

/* A line of any bytes, and the way back, which works in place on what follows the kind and returns the size. */
void gv_write_answer(FILE *stream, char kind, const void *data, size_t bytes);
size_t gv_decode_answer(char *text);

/* For a struct. False, and nothing is copied, if the line holds another size. */
bool gv_read_answer(char *text, void *data, size_t bytes);
gv_status gv_read_error_answer(char *text, gv_error *error);

/* All that a module is made of. Its interface is read from the words as they were before the optimizer. */
typedef struct gv_module_parts {
    const char *name, *warnings;
    const void *words, *interface_words;
    size_t bytes, interface_bytes;
} gv_module_parts;

gv_module_parts gv_split_module(const gv_module *module);

/* From the parts of a module that was valid. The caller destroys it. */
gv_status gv_join_module(const gv_module_parts *parts, const gv_allocator *allocator, gv_module **module,
                         gv_error *error);

/* Whether the device is not to be used again in this worker after a job with this result. */
bool gv_spoils_device(const gv_result *result);

#endif
