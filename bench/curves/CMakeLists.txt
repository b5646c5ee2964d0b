# Without libsecp256k1, its rows are reported as skipped.
pkg_check_modules(SECP256K1 QUIET IMPORTED_TARGET libsecp256k1)

add_executable(modlane_curve_targets peers.cpp targets.cpp)
if(SECP256K1_FOUND)
  target_compile_definitions(modlane_curve_targets PRIVATE MODLANE_HAS_SECP256K1)
  target_link_libraries(modlane_curve_targets PRIVATE PkgConfig::SECP256K1)
endif()
target_link_libraries(modlane_curve_targets PRIVATE modlane_crypto_mb modlane_openssl_key)

add_executable(modlane_timing_leaks leaks.cpp)
target_link_libraries(modlane_timing_leaks PRIVATE modlane::curves fmt::fmt)
