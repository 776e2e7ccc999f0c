gv_add_sources(codes.c compile.c discover.c driver_bisect.c in_process.c launcher.c loop.c protocol.c queue.c
               queue_results.c second_try.c serve.c supervisor.c worker.c)
gv_add_check_list(supervision)
set_source_files_properties(launcher.c TARGET_DIRECTORY gpuvet_objects
                            PROPERTIES COMPILE_DEFINITIONS GV_LIBRARY_FOLDER="${CMAKE_INSTALL_LIBDIR}")
