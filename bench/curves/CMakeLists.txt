# Both peers are optional: their rows are reported as skipped without them. Intel's crypto_mb is
# found through CMAKE_PREFIX_PATH.
find_path(MODLANE_CRYPTO_MB_INCLUDE crypto_mb/x25519.h PATH_SUFFIXES aggregator)
find_library(MODLANE_CRYPTO_MB libcrypto_mb.a)
pkg_check_modules(SECP256K1 QUIET IMPORTED_TARGET libsecp256k1)

add_executable(modlane_curve_targets peers.cpp targets.cpp
                                     ${PROJECT_SOURCE_DIR}/tests/curves/openssl_peer.cpp)
if(MODLANE_CRYPTO_MB AND MODLANE_CRYPTO_MB_INCLUDE)
  target_compile_definitions(modlane_curve_targets PRIVATE MODLANE_HAS_CRYPTO_MB)
  target_include_directories(modlane_curve_targets SYSTEM PRIVATE ${MODLANE_CRYPTO_MB_INCLUDE})
  target_link_libraries(modlane_curve_targets PRIVATE ${MODLANE_CRYPTO_MB})
endif()
if(SECP256K1_FOUND)
  target_compile_definitions(modlane_curve_targets PRIVATE MODLANE_HAS_SECP256K1)
  target_link_libraries(modlane_curve_targets PRIVATE PkgConfig::SECP256K1)
endif()
target_link_libraries(modlane_curve_targets PRIVATE modlane_bench modlane::curves OpenSSL::Crypto)

add_executable(modlane_timing_leaks leaks.cpp)
target_link_libraries(modlane_timing_leaks PRIVATE modlane::curves fmt::fmt)
