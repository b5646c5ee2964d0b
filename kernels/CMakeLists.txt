# No file gets -m flags: each instruction set is a target region inside its own source.
set(sources simd/cpu_backend.cpp simd/portable.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND sources simd/avx2.cpp simd/avx512ifma.cpp)
  if(MODLANE_AVX512F)
    set(avx512f ON)
    list(APPEND sources simd/avx512f.cpp)
  endif()
  if(MODLANE_AVXIFMA)
    include(CheckCXXSourceCompiles)
    check_cxx_source_compiles([[int main() { asm("{vex} vpmadd52luq %ymm0, %ymm1, %ymm2"); }]]
                              MODLANE_ASSEMBLES_AVXIFMA)
    if(MODLANE_ASSEMBLES_AVXIFMA)
      set(avxifma ON)
      list(APPEND sources simd/avxifma.cpp)
    else()
      message(WARNING "The back end avxifma is left out: it needs an assembler such as that of binutils 2.40")
    endif()
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(arm ON)
  list(APPEND sources simd/neon.cpp)
endif()
target_sources(modlane PRIVATE all_backends.cpp field/constants.cpp field/matrices.cpp
               field/reductions.cpp words.cpp
               simd/cpu_layout.cpp simd/known_answers.cpp ${sources})
if(MODLANE_SPU)
  add_subdirectory(spu)
endif()
if(MODLANE_HAS_CUDA)
  add_subdirectory(cuda)
endif()
set_source_files_properties(
  all_backends.cpp ../host/spu_image.cpp TARGET_DIRECTORY modlane PROPERTIES COMPILE_DEFINITIONS
  "MODLANE_HAS_CUDA=$<BOOL:${MODLANE_HAS_CUDA}>;MODLANE_HAS_SPU=$<BOOL:${MODLANE_SPU}>")
set_property(SOURCE all_backends.cpp TARGET_DIRECTORY modlane APPEND PROPERTY COMPILE_DEFINITIONS
             MODLANE_HAS_AVX512F=$<BOOL:${avx512f}> MODLANE_HAS_AVXIFMA=$<BOOL:${avxifma}>)

# One workspace is read as limbs, vectors and columns.
set(MODLANE_KERNEL_OPTIONS -fno-strict-aliasing)
# The kernels are scheduled by hand. These keep the compiler from regrouping their sums and turning
# register windows into library calls.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND MODLANE_KERNEL_OPTIONS -fno-tree-ter -fno-tree-reassoc
       -fno-tree-loop-distribute-patterns)
  if(arm) # There GCC also schedules before it allocates registers, and then spills.
    list(APPEND MODLANE_KERNEL_OPTIONS -fno-schedule-insns)
  endif()
else()
  list(APPEND MODLANE_KERNEL_OPTIONS -fno-builtin)
endif()
# UBSan checks the same templates in the tests' models. Here it would slow every other test.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=address,undefined")
  list(APPEND MODLANE_KERNEL_OPTIONS -fno-sanitize=undefined)
endif()
set_source_files_properties(${sources} TARGET_DIRECTORY modlane
                            PROPERTIES COMPILE_OPTIONS "${MODLANE_KERNEL_OPTIONS}")

# avxifma in AVX-512VL's encoding, for tests and benchmarks. It takes half a minute to compile, so
# unless it is asked for it is built only where it can run.
add_library(modlane_test_encodings INTERFACE)
if(avxifma AND (MODLANE_BUILD_TESTS OR MODLANE_BUILD_BENCH))
  file(STRINGS /proc/cpuinfo runs_here REGEX "^flags.* avx512ifma" LIMIT_COUNT 1)
  if(MODLANE_AVXIFMA_VL OR runs_here)
    add_library(modlane_avxifma_vl STATIC simd/avxifma.cpp)
    target_include_directories(modlane_avxifma_vl PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(modlane_avxifma_vl PRIVATE ${MODLANE_KERNEL_OPTIONS})
    target_compile_definitions(modlane_avxifma_vl PUBLIC MODLANE_AVXIFMA_VL)
    target_link_libraries(modlane_avxifma_vl PRIVATE modlane)
    # clang-tidy would read the file twice.
    set_target_properties(modlane_avxifma_vl PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(modlane_test_encodings INTERFACE modlane_avxifma_vl)
  endif()
endif()
