# No file gets -m flags: each instruction set is a target region inside its own source.
set(sources simd/cpu_backend.cpp simd/portable.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND sources simd/avx2.cpp simd/avx512ifma.cpp)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(arm ON)
  list(APPEND sources simd/neon.cpp)
endif()
target_sources(modlane PRIVATE all_backends.cpp field/constants.cpp field/matrices.cpp
               field/reductions.cpp words.cpp
               simd/cpu_layout.cpp ${sources})
if(MODLANE_SPU)
  add_subdirectory(spu)
endif()
if(MODLANE_HAS_CUDA)
  add_subdirectory(cuda)
endif()
set_source_files_properties(
  all_backends.cpp ../host/spu_image.cpp TARGET_DIRECTORY modlane PROPERTIES COMPILE_DEFINITIONS
  "MODLANE_HAS_CUDA=$<BOOL:${MODLANE_HAS_CUDA}>;MODLANE_HAS_SPU=$<BOOL:${MODLANE_SPU}>")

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
