find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(modlane_curves ${sources})
add_library(modlane::curves ALIAS modlane_curves)
target_include_directories(modlane_curves PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(modlane_curves PUBLIC modlane PRIVATE OpenSSL::Crypto OpenMP::OpenMP_CXX)
