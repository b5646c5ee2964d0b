find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(fmt REQUIRED)

add_library(modlane_bench STATIC peers.cpp report.cpp timing.cpp workload.cpp)
target_include_directories(modlane_bench PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(modlane_bench PUBLIC modlane fmt::fmt OpenMP::OpenMP_CXX PRIVATE OpenSSL::Crypto)

add_executable(modlane_targets ceiling.cpp targets.cpp)
target_link_libraries(modlane_targets PRIVATE modlane_bench)

add_executable(modlane_reductions reductions.cpp)
target_link_libraries(modlane_reductions PRIVATE modlane_bench)

add_executable(modlane_spu_cycles spu_cycles.cpp)
target_link_libraries(modlane_spu_cycles PRIVATE modlane_bench)

foreach(area IN ITEMS factor ecm dlog curves)
  add_subdirectory(${area})
endforeach()

if(MODLANE_HAS_CUDA)
  add_library(modlane_gpu_probe OBJECT gpu_probe.cu)
  modlane_compile_cuda(modlane_gpu_probe)
  add_library(modlane_gpu_bench OBJECT gpu.cpp)
  target_link_libraries(modlane_gpu_bench PUBLIC modlane_bench CUDA::cudart_static)
  add_executable(modlane_gpu $<TARGET_OBJECTS:modlane_gpu_probe>)
  target_link_libraries(modlane_gpu PRIVATE modlane_gpu_bench)
endif()
