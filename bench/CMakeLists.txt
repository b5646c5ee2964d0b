find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(fmt REQUIRED)

add_library(modlane_bench STATIC against_gmp.cpp peers.cpp report.cpp shell.cpp timing.cpp
                                 workload.cpp)
target_include_directories(modlane_bench PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(modlane_bench PUBLIC modlane fmt::fmt OpenMP::OpenMP_CXX PRIVATE OpenSSL::Crypto)

# Intel's crypto_mb is found through CMAKE_PREFIX_PATH. Without it, its rows are reported as skipped.
find_path(MODLANE_CRYPTO_MB_INCLUDE crypto_mb/x25519.h PATH_SUFFIXES aggregator)
find_library(MODLANE_CRYPTO_MB libcrypto_mb.a)
add_library(modlane_crypto_mb INTERFACE)
if(MODLANE_CRYPTO_MB AND MODLANE_CRYPTO_MB_INCLUDE)
  target_compile_definitions(modlane_crypto_mb INTERFACE MODLANE_HAS_CRYPTO_MB)
  target_include_directories(modlane_crypto_mb SYSTEM INTERFACE ${MODLANE_CRYPTO_MB_INCLUDE})
  target_link_libraries(modlane_crypto_mb INTERFACE ${MODLANE_CRYPTO_MB} OpenSSL::Crypto)
endif()

add_executable(modlane_targets crypto_mb.cpp targets.cpp)
target_link_libraries(modlane_targets PRIVATE modlane_bench modlane_crypto_mb modlane_test_encodings)

foreach(name IN ITEMS reductions scaling sizes spu_cycles width)
  add_executable(modlane_${name} ${name}.cpp)
  target_link_libraries(modlane_${name} PRIVATE modlane_bench)
endforeach()

# Without FLINT, its rows are reported as skipped.
find_library(MODLANE_FLINT flint)
if(MODLANE_FLINT)
  target_compile_definitions(modlane_width PRIVATE MODLANE_HAS_FLINT)
  target_link_libraries(modlane_width PRIVATE ${MODLANE_FLINT})
endif()

if(MODLANE_BUILD_C)
  add_executable(modlane_interfaces interfaces.cpp)
  target_link_libraries(modlane_interfaces PRIVATE modlane_bench modlane_c)
endif()

add_library(modlane_openssl_key OBJECT ${PROJECT_SOURCE_DIR}/tests/curves/openssl_peer.cpp)
target_link_libraries(modlane_openssl_key PUBLIC modlane_bench modlane::curves OpenSSL::Crypto)

add_executable(modlane_losses losses.cpp)
target_link_libraries(modlane_losses PRIVATE modlane_openssl_key)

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
  add_subdirectory(cuda)
endif()
