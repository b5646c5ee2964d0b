file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(modlane_ecies ${sources})
add_library(modlane::ecies ALIAS modlane_ecies)
target_include_directories(modlane_ecies PRIVATE ${PROJECT_SOURCE_DIR})
# For SHA256_Init and its like: see hash.hpp.
target_compile_definitions(modlane_ecies PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
target_link_libraries(modlane_ecies PUBLIC modlane::curves PRIVATE OpenSSL::Crypto)
