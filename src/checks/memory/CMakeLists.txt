gv_add_sources(holding.c kernel_counts.c vulkan/types.c address.c allocation.c claim.c diagnosis.c findings.c list.c locality.c march.c pattern.c patterns.c
               plan.c retention.c sweep.c transfers.c tuning.c)
gv_add_shader(memory_sweep memory/sweep.comp OPENCL)
gv_add_check_list(memory)
