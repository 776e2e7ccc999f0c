/* An adapter's address, budget and sensors, through the D3DKMT functions. MinGW lacks their header, d3dkmthk.h. */
#include "os/windows/wddm.h"

#include "os/windows/win32.h"

#include <math.h>

/* KMTQUERYADAPTERINFOTYPE */
enum {
    QUERY_ADDRESS = 6,
    QUERY_TYPE = 15,
    QUERY_ENGINE_SENSORS = 61,
    QUERY_SENSORS = 62,
    QUERY_SENSOR_LIMITS = 63,
    QUERY_VERSION = 64,
};

/* D3DKMT_ADAPTERTYPE */
enum {
    TYPE_RENDERS = 1 << 0,
    TYPE_INDIRECT_DISPLAY = 1 << 6,
};

/* Each of them takes one struct, and returns 0 if it worked. */
static bool call(const char *name, void *request)
{
    LONG(WINAPI * function)(void *) = (LONG(WINAPI *)(void *))gv_system_function(L"gdi32.dll", name);
    return function && function(request) == 0;
}

/* 0 if there is no such adapter. */
static UINT open_adapter(uint64_t luid)
{
    struct {
        LUID luid;
        UINT adapter;
    } request = {.luid = {(DWORD)luid, (LONG)(luid >> 32)}};
    return luid && call("D3DKMTOpenAdapterFromLuid", &request) ? request.adapter : 0;
}

static void close_adapter(UINT adapter)
{
    if (adapter)
        call("D3DKMTCloseAdapter", &adapter);
}

static bool query(UINT adapter, UINT type, void *answer, size_t bytes)
{
    struct {
        UINT adapter, type;
        void *answer;
        UINT bytes;
    } request = {adapter, type, answer, (UINT)bytes};
    return adapter && call("D3DKMTQueryAdapterInfo", &request);
}

static bool query_once(uint64_t luid, UINT type, void *answer, size_t bytes)
{
    UINT adapter = open_adapter(luid);
    bool answered = query(adapter, type, answer, bytes);
    close_adapter(adapter);
    return answered;
}

bool gv_is_display_only(uint64_t luid)
{
    UINT type = 0;
    return query_once(luid, QUERY_TYPE, &type, sizeof type) && (type & TYPE_INDIRECT_DISPLAY || !(type & TYPE_RENDERS));
}

void gv_format_pci_address(char pci[16], uint32_t bus, uint32_t slot, uint32_t function)
{
    snprintf(pci, 16, "%04x:%02x:%02x.%x", bus >> 8, bus & 0xff, slot & 0x1f, function & 7);
}

void gv_read_adapter_address(uint64_t luid, char pci[16])
{
    struct {
        UINT bus, slot, function;
    } address;
    /* An adapter that is on no PCI bus has all ones. */
    if (query_once(luid, QUERY_ADDRESS, &address, sizeof address) && address.bus != UINT32_MAX && address.slot < 32)
        gv_format_pci_address(pci, address.bus, address.slot, address.function);
}

bool gv_read_memory_budget(uint64_t luid, gv_memory_budget *budget)
{
    struct {
        HANDLE process;
        UINT adapter, segment_group; /* group 0 is the GPU's own memory */
        UINT64 budget, usage, reserved, reservable;
        UINT linked_adapter;
    } request = {.adapter = open_adapter(luid)};
    bool answered = request.adapter && call("D3DKMTQueryVideoMemoryInfo", &request) && request.budget;
    close_adapter(request.adapter);
    *budget = (gv_memory_budget){request.budget, request.usage};
    return answered;
}

bool gv_read_adapter_sensors(uint64_t luid, gv_adapter_sensors *sensors)
{
    /* Temperatures are in tenths of a degree. */
    struct {
        UINT linked_adapter;
        UINT64 memory_clock, max_memory_clock, max_memory_overclock, memory_bytes, pcie_bytes;
        ULONG fan, power_share, temperature;
        UCHAR power_state;
    } now = {0};
    struct {
        UINT linked_adapter;
        UINT64 memory_bandwidth, pcie_bandwidth;
        ULONG fan, damage_temperature, throttle_temperature;
    } limits = {0};
    struct {
        UINT engine, linked_adapter; /* engine 0 draws and computes */
        UINT64 clock, max_clock, max_overclock;
        ULONG voltage, max_voltage, max_overvoltage;
        UINT64 latency;
    } engine = {0};
    struct {
        UINT linked_adapter;
        wchar_t firmware[32], architecture[32];
    } version = {0};

    UINT adapter = open_adapter(luid);
    bool answered = query(adapter, QUERY_SENSORS, &now, sizeof now);
    *sensors = (gv_adapter_sensors){.temperature = now.temperature / 10.0, .memory_clock = (double)now.memory_clock};
    if (query(adapter, QUERY_SENSOR_LIMITS, &limits, sizeof limits)) {
        sensors->throttle_temperature = limits.throttle_temperature / 10.0;
        sensors->damage_temperature = limits.damage_temperature / 10.0;
    }
    if (query(adapter, QUERY_ENGINE_SENSORS, &engine, sizeof engine)) {
        sensors->core_clock = (double)engine.clock;
        sensors->max_core_clock = (double)engine.max_clock;
    }
    if (query(adapter, QUERY_VERSION, &version, sizeof version)) {
        version.architecture[0] = L'\0';
        gv_narrow_into(sensors->firmware, sizeof sensors->firmware, version.firmware);
    }
    close_adapter(adapter);
    return answered;
}

static DWORD read_setting(const wchar_t *name, DWORD fallback)
{
    DWORD value, bytes = sizeof value;
    return RegGetValueW(HKEY_LOCAL_MACHINE, L"SYSTEM\\CurrentControlSet\\Control\\GraphicsDrivers", name,
                        RRF_RT_REG_DWORD, NULL, &value, &bytes) == ERROR_SUCCESS
               ? value
               : fallback;
}

double gv_watchdog_seconds(void)
{
    const DWORD level_off = 0, level_recover = 3, default_seconds = 2;
    return read_setting(L"TdrLevel", level_recover) == level_off ? (double)INFINITY
                                                                 : read_setting(L"TdrDelay", default_seconds);
}
