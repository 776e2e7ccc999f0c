# A Vulkan driver and implicit layer that misbehaves as its file name says, and one whose dependency cannot be found.
add_library(stand_in_vulkan MODULE stand_in_vulkan.c)
add_library(stand_in_dependency SHARED stand_in_vulkan.c)
add_library(stand_in_dependent MODULE stand_in_vulkan.c)
foreach(library stand_in_vulkan stand_in_dependency stand_in_dependent)
    target_link_libraries(${library} PRIVATE gpuvet_vulkan_headers ${CMAKE_DL_LIBS})
    target_compile_definitions(${library} PRIVATE _GNU_SOURCE)
    set_target_properties(${library} PROPERTIES C_VISIBILITY_PRESET default SKIP_BUILD_RPATH ON
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/vulkan)
endforeach()
target_link_options(stand_in_dependent PRIVATE LINKER:--no-as-needed)
target_link_libraries(stand_in_dependent PRIVATE stand_in_dependency)

add_library(gpuvet_test_tree STATIC tree.c)
target_link_libraries(gpuvet_test_tree PUBLIC gpuvet_test_nvml)
add_dependencies(gpuvet_test_tree stand_in_vulkan stand_in_dependent)

foreach(name enumerate choosing masks obstacles holders opencl)
    gv_add_test(${name} site.c)
    target_link_libraries(test_discovery_${name} PRIVATE gpuvet_test_tree)
    target_link_options(test_discovery_${name} PRIVATE LINKER:--wrap=open,--wrap=gv_cuda_list_devices,--wrap=gv_instance_load)
endforeach()
target_link_options(test_discovery_holders PRIVATE LINKER:--wrap=gv_vk_free_bytes,--wrap=gv_sleep)

foreach(name manifests driver_bisect)
    gv_add_test(${name})
    target_link_libraries(test_discovery_${name} PRIVATE gpuvet_test_tree)
endforeach()
add_dependencies(test_discovery_driver_bisect gpuvet)
