/* OpenCL's form of the device interface. */
#include "backend/opencl/batch.h"
#include "backend/opencl/free_memory.h"
#include "backend/opencl/loader.h"
#include "backend/opencl/submit.h"

static gv_status list_matrices(gv_gpu *gpu, gv_arena *arena, gv_matrix_offers *offers, gv_error *error)
{
    return gv_cl_list_matrices(&gv_cl_physical_of(gpu->physical)->target, arena, offers, error);
}

const gv_backend gv_backend_opencl = {
    .name = "opencl",
    .loader_bytes = sizeof(gv_cl_loader),
    .gpu_bytes = sizeof(gv_cl_gpu),
    .buffer_bytes = sizeof(gv_cl_buffer),
    .kernel_bytes = sizeof(gv_cl_kernel),
    .batch_bytes = sizeof(gv_cl_batch),
    .load = gv_cl_load,
    .unload = gv_cl_unload,
    .free_bytes = gv_cl_free_bytes,
    .open = gv_cl_open,
    .close = gv_cl_close,
    .list_matrices = list_matrices,
    .describe_fault = gv_cl_describe_fault,
    .destroy_object = gv_cl_destroy_object,
    .abandon = gv_cl_abandon,
    .abandon_object = gv_cl_abandon_object,
    .create_buffer = gv_cl_create_buffer,
    .destroy_buffer = gv_cl_destroy_buffer,
    .create_kernel = gv_cl_create_kernel,
    .destroy_kernel = gv_cl_destroy_kernel,
    .create_semaphore = gv_cl_create_semaphore,
    .create_batch = gv_cl_create_batch,
    .destroy_batch = gv_cl_destroy_batch,
    .begin = gv_cl_begin,
    .bind = gv_cl_bind,
    .dispatch = gv_cl_record_dispatch,
    .copy = gv_cl_copy,
    .fill = gv_cl_fill,
    .barrier = gv_cl_barrier,
    .timestamp = gv_cl_timestamp,
    .end = gv_cl_end,
    .submit = gv_cl_submit,
    .wait = gv_cl_wait,
    .read_timestamps = gv_cl_read_timestamps,
};
