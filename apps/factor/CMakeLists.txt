pkg_check_modules(primesieve REQUIRED IMPORTED_TARGET GLOBAL primesieve)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(modlane_factor ${sources})
add_library(modlane::factor ALIAS modlane_factor)
target_include_directories(modlane_factor PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(modlane_factor PUBLIC modlane PRIVATE PkgConfig::primesieve OpenMP::OpenMP_CXX)
