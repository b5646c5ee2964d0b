add_executable(modlane_curve_targets peers.cpp targets.cpp)
target_link_libraries(modlane_curve_targets PRIVATE modlane_crypto_mb modlane_openssl_key)

add_executable(modlane_group_targets group_peers.cpp groups.cpp)
target_link_libraries(modlane_group_targets PRIVATE modlane_bench modlane_crypto_mb modlane::curves
                      OpenSSL::Crypto)

# Without libsecp256k1 or libsodium, their rows are reported as skipped.
pkg_check_modules(SECP256K1 QUIET IMPORTED_TARGET libsecp256k1>=0.2)
pkg_check_modules(SODIUM QUIET IMPORTED_TARGET libsodium>=1.0.18)
foreach(peer IN ITEMS SECP256K1 SODIUM)
  if(${peer}_FOUND)
    foreach(target IN ITEMS modlane_curve_targets modlane_group_targets)
      target_compile_definitions(${target} PRIVATE MODLANE_HAS_${peer})
      target_link_libraries(${target} PRIVATE PkgConfig::${peer})
    endforeach()
  endif()
endforeach()

add_executable(modlane_timing_leaks leaks.cpp)
target_link_libraries(modlane_timing_leaks PRIVATE modlane::curves fmt::fmt)
