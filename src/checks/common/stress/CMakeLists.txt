gv_add_sources(calibration.c codes.c exactness.c growth.c hidden_units.c
               iteration.c kernels.c matrix.c pipelines.c round.c scalar.c
               shapes.c sizing.c spirv_patch.c stress.c stress_rounds.c sustain.c units.c vote.c)
gv_add_check_list(stress)

foreach(part fp32 fp64 fp16 int32 memory)
    string(TOUPPER WITH_${part} define)
    gv_add_shader(stress_${part} stress/stress.comp OPENCL DEFINES ${define})
endforeach()

set(mix WITH_FP32 WITH_INT32 WITH_MEMORY)
gv_add_shader(stress_mix stress/stress.comp OPENCL DEFINES ${mix})
gv_add_shader(stress_mix_fp64 stress/stress.comp OPENCL DEFINES ${mix} WITH_FP64)

function(add_matrix_shader name)
    gv_add_shader(stress_${name} stress/stress.comp ENV vulkan1.2 OPTIONAL DEFINES WITH_MATRIX ${ARGN})
endfunction()
add_matrix_shader(mix_matrix SUM_FP32 ${mix} OPENCL)
add_matrix_shader(mix_matrix_fp64 SUM_FP32 ${mix} WITH_FP64 OPENCL)
add_matrix_shader(sum_fp32 SUM_FP32 OPENCL)
add_matrix_shader(sum_fp16 SUM_FP16 OPENCL)
add_matrix_shader(sum_bf16 SUM_BF16)
add_matrix_shader(sum_int32 SUM=int OPENCL)
add_matrix_shader(sum_uint32 SUM=uint OPENCL)
