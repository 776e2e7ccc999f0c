/* A make-believe Windows: what Plug and Play, DXGI and the D3DKMT functions say of its cards. */
#ifndef TESTS_WINDOWS_MACHINE_H
#define TESTS_WINDOWS_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct fake_card {
    unsigned vendor, device;
    unsigned bus;           /* 0 for one that Plug and Play does not list */
    const wchar_t *service; /* NULL for none */
    unsigned problem;
    uint64_t luid; /* 0 for one that DXGI does not list */
    bool indirect; /* it is a remote desktop's display */
    bool offered;  /* Vulkan's software device poses as this card, and tells its LUID but no address */
    bool is_audio; /* by its PCI class */
    unsigned tenths_of_degrees, damage_tenths_of_degrees; /* 0 and 0 for a driver without sensors */
    unsigned throttle_tenths_of_degrees;
    uint64_t budget_bytes;
    uint64_t later_budget_bytes, later_used_bytes; /* from the second question on */
    unsigned budget_questions;
} fake_card;

/* The list ends with a vendor of 0, and must stay alive. */
void install_cards(fake_card *list);

#endif
