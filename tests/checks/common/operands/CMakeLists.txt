gv_add_test(reference)
gv_add_test(units)
target_link_libraries(test_operands_units PRIVATE gpuvet_test_harness gpuvet_fault_logic)
target_link_options(test_operands_units PRIVATE LINKER:--wrap=gv_kernel_create,--wrap=gv_new_units)
