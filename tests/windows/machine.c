/* A make-believe Windows. The linker takes these in place of the system's functions. */
#include "windows/machine.h"

#include "os/windows/devices.h"

#define COBJMACROS
#include <dxgi.h>
#include <wchar.h>

static fake_card *cards;

void install_cards(fake_card *list)
{
    cards = list;
}

/* ---- Plug and Play. A device's handle is its place in the list. ---- */

static CONFIGRET list_size(ULONG *count, const wchar_t *filter, ULONG flags)
{
    (void)filter, (void)flags;
    *count = 1024;
    return CR_SUCCESS;
}

static CONFIGRET list_ids(const wchar_t *filter, wchar_t *ids, ULONG count, ULONG flags)
{
    (void)count, (void)flags;
    for (const fake_card *card = cards; card->vendor && wcscmp(filter, L"PCI") == 0; card++)
        if (card->bus)
            ids += 1 + swprintf(ids, 99, L"PCI\\VEN_%04X&DEV_%04X&SUBSYS_00000000&REV_A1\\%d", card->vendor,
                                card->device, (int)(card - cards));
    *ids = L'\0';
    return CR_SUCCESS;
}

static CONFIGRET locate(DEVINST *device, wchar_t *id, ULONG flags)
{
    (void)flags;
    *device = wcstoul(wcsrchr(id, L'\\') + 1, NULL, 10);
    return CR_SUCCESS;
}

static CONFIGRET read_status(ULONG *status, ULONG *problem, DEVINST device, ULONG flags)
{
    (void)flags;
    *problem = cards[device].problem;
    *status = *problem ? DN_HAS_PROBLEM : DN_STARTED;
    return CR_SUCCESS;
}

static CONFIGRET read_property(DEVINST device, ULONG property, ULONG *type, void *value, ULONG *bytes, ULONG flags)
{
    (void)type, (void)bytes, (void)flags;
    const fake_card *card = &cards[device];
    static const wchar_t graphics[] = L"PCI\\VEN_0000\0PCI\\CC_030000\0", audio[] = L"PCI\\VEN_0000\0PCI\\CC_040300\0";
    if (property == CM_DRP_COMPATIBLEIDS)
        memcpy(value, card->is_audio ? audio : graphics, sizeof graphics);
    else if (property == CM_DRP_BUSNUMBER || property == CM_DRP_ADDRESS)
        *(DWORD *)value = property == CM_DRP_BUSNUMBER ? card->bus : card->is_audio;
    else if (card->service)
        wcscpy(value, property == CM_DRP_SERVICE ? card->service : L"A card™");
    else
        return CR_NO_SUCH_VALUE;
    return CR_SUCCESS;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names. */
void *__imp_CM_Get_Device_ID_List_SizeW = list_size, *__imp_CM_Get_Device_ID_ListW = list_ids;
void *__imp_CM_Locate_DevNodeW = locate, *__imp_CM_Get_DevNode_Status = read_status;
void *__imp_CM_Get_DevNode_Registry_PropertyW = read_property;

/* ---- DXGI ---- */

static const fake_card *current;

static HRESULT describe(IDXGIAdapter1 *adapter, DXGI_ADAPTER_DESC1 *desc)
{
    (void)adapter;
    *desc = (DXGI_ADAPTER_DESC1){L"An adapter", current->vendor, current->device,
                                 .AdapterLuid = {(DWORD)current->luid, (LONG)(current->luid >> 32)}};
    return S_OK;
}

static ULONG release(void *object)
{
    (void)object;
    return 0;
}

static HRESULT enumerate(IDXGIFactory1 *factory, UINT index, IDXGIAdapter1 **found)
{
    (void)factory;
    static IDXGIAdapter1Vtbl table = {.GetDesc1 = describe, .Release = (void *)release};
    static IDXGIAdapter1 adapter = {&table};
    *found = &adapter;
    for (current = cards; current->vendor; current++)
        if (current->luid && index-- == 0)
            return S_OK;
    return DXGI_ERROR_NOT_FOUND;
}

static HRESULT create_factory(const IID *id, IDXGIFactory1 **made)
{
    (void)id;
    static IDXGIFactory1Vtbl table = {.EnumAdapters1 = enumerate, .Release = (void *)release};
    static IDXGIFactory1 factory = {&table};
    *made = &factory;
    return S_OK;
}

/* ---- D3DKMT, by the sizes and offsets of Microsoft's structs. A handle is a place in the list, plus 1. ---- */

#define AT(type, base, offset) (*(type *)((char *)(base) + (offset)))

static LONG open_adapter(void *request)
{
    for (const fake_card *card = cards; card->vendor; card++)
        if (card->luid == AT(uint64_t, request, 0))
            AT(UINT, request, 8) = (UINT)(card - cards) + 1;
    return AT(UINT, request, 8) ? 0 : -1;
}

static LONG query(void *request)
{
    const fake_card *card = &cards[AT(UINT, request, 0) - 1];
    UINT type = AT(UINT, request, 4), bytes = AT(UINT, request, 16);
    void *answer = AT(void *, request, 8);
    bool has_sensors = card->damage_tenths_of_degrees;
    if (type == 6 && bytes == 12)
        memcpy(answer, (UINT[]){card->bus ? card->bus : UINT32_MAX, 0, 0}, bytes);
    else if (type == 15 && bytes == 4)
        AT(UINT, answer, 0) = card->indirect ? 0x42 : 0x3;
    else if (type == 61 && bytes == 56 && has_sensors)
        AT(uint64_t, answer, 8) = 2500000000;
    else if (type == 62 && bytes == 64 && has_sensors)
        AT(ULONG, answer, 56) = card->tenths_of_degrees;
    else if (type == 63 && bytes == 40 && has_sensors)
        memcpy(&AT(ULONG, answer, 28), (ULONG[]){card->damage_tenths_of_degrees, card->throttle_tenths_of_degrees}, 8);
    else if (type == 64 && bytes == 132 && has_sensors)
        wcscpy(&AT(wchar_t, answer, 4), L"113-D7020100");
    else
        return -1;
    return 0;
}

static LONG read_budget(void *request)
{
    fake_card *card = &cards[AT(UINT, request, 8) - 1];
    bool later = card->budget_questions++ && card->later_budget_bytes;
    AT(uint64_t, request, 16) = later ? card->later_budget_bytes : card->budget_bytes;
    AT(uint64_t, request, 24) = later ? card->later_used_bytes : 0;
    return 0;
}

gv_function __wrap_gv_system_function(const wchar_t *library, const char *name)
{
    (void)library;
    return strcmp(name, "CreateDXGIFactory1") == 0           ? (gv_function)create_factory
           : strcmp(name, "D3DKMTOpenAdapterFromLuid") == 0  ? (gv_function)open_adapter
           : strcmp(name, "D3DKMTQueryAdapterInfo") == 0     ? (gv_function)query
           : strcmp(name, "D3DKMTQueryVideoMemoryInfo") == 0 ? (gv_function)read_budget
                                                             : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
