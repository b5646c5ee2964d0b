find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(modlane_cli ${sources})
target_include_directories(modlane_cli PRIVATE .)
set_target_properties(modlane_cli PROPERTIES OUTPUT_NAME modlane)
target_compile_definitions(modlane_cli PRIVATE MODLANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(modlane_cli PRIVATE
  modlane::factor modlane::curves CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  OpenMP::OpenMP_CXX OpenSSL::Crypto)
# Under the sanitizers, optimising CLI11 and the like takes far longer than it saves.
target_compile_options(modlane_cli PRIVATE $<$<CONFIG:Debug>:-O0>)
