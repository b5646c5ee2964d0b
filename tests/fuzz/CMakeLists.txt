# .ci/fuzz builds and runs it. Only the parsers are instrumented: their objects come before the
# libraries, which give the rest.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

set(parsers
    apps/cli/interrupt.cpp apps/cli/io/cells.cpp apps/cli/io/header.cpp apps/cli/io/lines.cpp
    apps/cli/io/numbers.cpp apps/cli/io/table.cpp
    apps/ecm/checkpoint_format.cpp apps/ecm/formats.cpp apps/ecm/input_line.cpp
    apps/factor/records.cpp apps/paillier/stored.cpp
    apps/dlog/input.cpp apps/dlog/point_file.cpp
    apps/support/base64.cpp apps/support/json.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB text CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/host/text/*.cpp)
add_library(modlane_fuzzed OBJECT EXCLUDE_FROM_ALL ${text} ${parsers})
set_target_properties(modlane_fuzzed PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(modlane_fuzzed PUBLIC -O0 -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
target_compile_definitions(modlane_fuzzed PRIVATE MODLANE_VERSION="${PROJECT_VERSION}")
# A library that joins its files has the parsers again. The first definition, ours, is the one used.
target_link_options(modlane_fuzzed PUBLIC ${sanitizers} LINKER:--allow-multiple-definition)
target_include_directories(modlane_fuzzed PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/apps/cli)
target_link_libraries(modlane_fuzzed PUBLIC modlane::dlog modlane::factor fmt::fmt
                      nlohmann_json::nlohmann_json OpenSSL::Crypto)

add_executable(modlane_fuzz_parsers EXCLUDE_FROM_ALL parsers.cpp)
target_link_libraries(modlane_fuzz_parsers PRIVATE modlane_fuzzed)
