# Turns MODLANE_HAS_CUDA on if there is a CUDA 12 or 13 compiler that works with this host compiler.
set(MODLANE_HAS_CUDA OFF)
if(NOT MODLANE_CUDA)
  return()
endif()

# The toolkit's usual place is seldom on the PATH.
find_program(MODLANE_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(CMAKE_CUDA_COMPILER)
  set(MODLANE_NVCC ${CMAKE_CUDA_COMPILER})
elseif(DEFINED ENV{CUDACXX})
  set(MODLANE_NVCC $ENV{CUDACXX})
endif()

set(version "")
if(MODLANE_NVCC)
  execute_process(COMMAND ${MODLANE_NVCC} --version OUTPUT_VARIABLE version)
endif()
if(NOT version MATCHES "release 1[23]\\.")
  message(STATUS "modlane: building without CUDA, as no nvcc 12 or 13 was found")
  return()
endif()

if(NOT MODLANE_NVCC_WORKS)
  set(probe ${PROJECT_BINARY_DIR}/cuda_probe.cu)
  file(WRITE ${probe} "#include <span>\n__global__ void probe(std::span<int>) {}\n")
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  execute_process(COMMAND ${MODLANE_NVCC} ${host_compiler} -std=c++20 -c ${probe} -o ${probe}.o
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(failed)
    message(WARNING "modlane: building without CUDA, as nvcc cannot compile C++20:\n${complaint}")
    return()
  endif()
  set(MODLANE_NVCC_WORKS ON CACHE INTERNAL "")
endif()

set(architectures ${MODLANE_CUDA_ARCHITECTURES})
if(NOT architectures)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE cards ERROR_QUIET)
  execute_process(COMMAND ${MODLANE_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
  string(REPLACE "." "" cards "${cards}")
  string(REGEX MATCHALL "[^\n]+" cards "${cards}")
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  foreach(card IN LISTS cards)
    if(card IN_LIST known AND card GREATER_EQUAL 75 AND NOT card IN_LIST architectures)
      list(APPEND architectures ${card})
    endif()
  endforeach()
endif()
if(NOT architectures)
  set(architectures 90)
endif()
# All machine code comes from one PTX, which the tests run and which any other card since Turing can
# compile for itself.
list(TRANSFORM architectures PREPEND sm_)
list(JOIN architectures "," machine_code)
set(MODLANE_GENCODE "--generate-code=arch=compute_75,code=[compute_75,${machine_code}]")
set(CMAKE_CUDA_ARCHITECTURES OFF)

set(CMAKE_CUDA_COMPILER ${MODLANE_NVCC})
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(MODLANE_HAS_CUDA ON)
message(STATUS "modlane: CUDA ${CUDAToolkit_VERSION} for ${machine_code}")

# CMake before 3.25.2 does not know these.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

# For a target of .cu files alone. The PTX stays uncompressed, as the tests' emulator reads it.
function(modlane_compile_cuda target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(
    ${target}
    PROPERTIES COMPILE_OPTIONS "--expt-relaxed-constexpr;${MODLANE_GENCODE};-Xfatbin=-compress=false"
               CUDA_RUNTIME_LIBRARY None CUDA_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
endfunction()
