find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(modlane_cli
  arguments.cpp
  arithmetic.cpp
  bench.cpp
  cells.cpp
  info.cpp
  lines.cpp
  main.cpp
  output.cpp
  printer.cpp
  progress.cpp
  relay.cpp
  stream.cpp
  table.cpp
  workload.cpp)
set_target_properties(modlane_cli PROPERTIES OUTPUT_NAME modlane)
target_compile_definitions(modlane_cli PRIVATE MODLANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(modlane_cli PRIVATE
  modlane::modlane CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
