#pragma once

/* Samovar's C API. Within a major version it only grows. Texts are UTF-8.
 *
 * A function that can fail returns NULL or a samovar_status other than SAMOVAR_OK. If its `error` is not NULL, it then
 * stores an error there, which the caller frees. */

/* NOLINTBEGIN */
#include <stddef.h>
#include <stdint.h>

#include "samovar/arrow_abi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct samovar_engine samovar_engine;
typedef struct samovar_run samovar_run;
typedef struct samovar_error samovar_error;

typedef enum samovar_status {
  SAMOVAR_OK = 0,
  SAMOVAR_FAILURE = 1,     /* Anything not listed below, and a job whose result is false. */
  SAMOVAR_INVALID = 2,     /* A file that cannot be loaded, a bad option, or a call out of order. */
  SAMOVAR_UNSUPPORTED = 3, /* Valid for Kettle, but Samovar cannot run it. */
  SAMOVAR_DATA = 4,        /* A value or record that does not fit. */
  SAMOVAR_IO = 5,          /* A file, process or server refused or failed. */
  SAMOVAR_STOPPED = 6
} samovar_status;

/* The texts live as long as the error. The step is empty if none is to blame. */
samovar_status samovar_error_status(const samovar_error* error);
const char* samovar_error_step(const samovar_error* error);
const char* samovar_error_cause(const samovar_error* error);
void samovar_error_free(samovar_error* error);

/* Zero it, then set `size` to its sizeof: later versions add members at the end. */
typedef struct samovar_engine_options {
  size_t size;
  size_t memory;                /* Each run's budget in bytes; 0 for a share of the machine. */
  const char* plugin_directory; /* Besides the installed plugins and SAMOVAR_PLUGIN_PATH. */
  int site_variables;           /* Not 0: start from kettle.properties and the Java properties, as pan does. */
  int log_level;                /* 0 nothing, 1 error, 2 minimal, 3 basic, 4 detailed, 5 debug, 6 row level. */
  /* Called from any of a run's threads, also at the same time. The texts live during the call. */
  void (*log)(void* log_data, int level, const char* subject, const char* message);
  void* log_data;
} samovar_engine_options;

/* `options` may be NULL. An engine may be used from any thread, and must outlive its runs. */
samovar_engine* samovar_engine_new(const samovar_engine_options* options, samovar_error** error);
void samovar_engine_free(samovar_engine* engine);

/* One run of a transformation or a job, as the XML's root element says. */
samovar_run* samovar_run_from_file(samovar_engine* engine, const char* path, samovar_error** error);
samovar_run* samovar_run_from_string(samovar_engine* engine, const char* xml, samovar_error** error);
/* Stops the run if it is still going, and waits for it. */
void samovar_run_free(samovar_run* run);

/* Set-up, from one thread, before samovar_run_start. */

/* Fails if the flow declares no such parameter. */
samovar_status samovar_run_set_parameter(samovar_run* run, const char* name, const char* value, samovar_error** error);
samovar_status samovar_run_set_variable(samovar_run* run, const char* name, const char* value, samovar_error** error);
/* Makes a stream of record batches the rows of an Injector step. The run takes the stream over, also on failure, and
 * calls it from that step's thread. Arrays are released, from any thread, when no step needs them any more. */
samovar_status samovar_run_input(samovar_run* run, const char* step, struct ArrowArrayStream* stream,
                                 samovar_error** error);
/* Fills `stream` with the rows that a step writes. Use it after the start; its calls wait for the run, and it ends with
 * an error if the run fails. The run waits for a slow reader, but spills the rows while the caller waits for something
 * else of this run. The stream and its arrays may outlive the run. */
samovar_status samovar_run_output(samovar_run* run, const char* step, struct ArrowArrayStream* stream,
                                  samovar_error** error);

samovar_status samovar_run_start(samovar_run* run, samovar_error** error);

/* These may be called from any thread. */

samovar_status samovar_run_wait(samovar_run* run, samovar_error** error);
void samovar_run_stop(samovar_run* run);

typedef struct samovar_counters {
  int64_t input, output, read, written, updated, deleted, rejected, errors;
} samovar_counters;

/* A step's counters now, summed over its copies. */
samovar_status samovar_run_counters(samovar_run* run, const char* step, samovar_counters* counters,
                                    samovar_error** error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND */
