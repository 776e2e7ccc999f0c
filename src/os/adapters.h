/*
 * GPUs as Windows and its display driver model, WDDM, know them. A GPU with a running driver has a LUID, which Vulkan,
 * OpenCL and CUDA also tell. Other systems have no adapters.
 */
#ifndef GV_OS_ADAPTERS_H
#define GV_OS_ADAPTERS_H

#include <gpuvet/status.h>

/* Unknown text is empty. */
typedef struct gv_adapter {
    uint64_t luid; /* 0 if DXGI does not list it */
    char pci[16];
    uint32_t vendor_id, device_id;
    char name[96];
    char service[32]; /* its kernel driver, such as "nvlddmkm"; empty also under Microsoft's basic one */
    uint32_t problem; /* the Device Manager's code; 0 for none */
} gv_adapter;

/* Visits each graphics card on the PCI bus, and any other GPU that DXGI lists. */
void gv_each_adapter(void (*visit)(void *user, const gv_adapter *adapter), void *user);

/* Leaves `pci` as it is if the adapter has no address. */
void gv_read_adapter_address(uint64_t luid, char pci[16]);

/* Of the GPU's own memory. Windows moves what a process holds beyond its budget to the host's memory. */
typedef struct gv_memory_budget {
    uint64_t budget_bytes, used_bytes;
} gv_memory_budget;

bool gv_read_memory_budget(uint64_t luid, gv_memory_budget *budget);

/* What a driver does not tell is 0. Temperatures are in degrees Celsius, and clocks in hertz. */
typedef struct gv_adapter_sensors {
    double temperature, throttle_temperature, damage_temperature;
    double core_clock, max_core_clock, memory_clock;
    char firmware[64];
} gv_adapter_sensors;

/* False if the driver offers none, as before WDDM 2.4, or if the adapter has gone. */
bool gv_read_adapter_sensors(uint64_t luid, gv_adapter_sensors *sensors);

/* How long one piece of work may hold a GPU before the system resets it. Infinite if it never does; NaN if unknown. */
double gv_watchdog_seconds(void);

typedef enum gv_registered_kind {
    GV_REGISTERED_VULKAN_DRIVERS,
    GV_REGISTERED_VULKAN_LAYERS, /* the implicit ones */
    GV_REGISTERED_OPENCL_DRIVERS,
} gv_registered_kind;

/* Visits the manifests, or for OpenCL the libraries, that the registry names. One may come more than once. */
void gv_each_registered_path(gv_registered_kind kind, void (*visit)(void *user, const char *path), void *user);

#endif
