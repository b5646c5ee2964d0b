# The kernels have a target of their own, so that the host compiler's flags stay away from nvcc.
add_library(
  modlane_cuda_kernels OBJECT karatsuba_kernels.cu large_kernels.cu pseudo_mersenne_kernels.cu
                              small_kernels.cu special_kernels.cu tables.cu team_kernels.cu)
modlane_compile_cuda(modlane_cuda_kernels)

target_sources(modlane PRIVATE cuda_backend.cpp device.cpp known_answers.cpp piece.cpp runtime.cpp
                               shapes.cpp $<TARGET_OBJECTS:modlane_cuda_kernels>)
# The static runtime loads the driver on first use, so one binary runs with or without it.
target_link_libraries(modlane PRIVATE CUDA::cudart_static)
