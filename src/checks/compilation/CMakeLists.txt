gv_add_sources(vulkan/cache.c generated.c levels.c program.c varied.c list.c modules.c)
gv_add_check_list(compilation)
gv_embed(varied_comp ${PROJECT_SOURCE_DIR}/shaders/compilation/varied.comp)
