target_sources(modlane_test_cases PRIVATE group_test.cpp named_test.cpp toy_test.cpp vectors_test.cpp)
target_link_libraries(modlane_test_cases PUBLIC modlane::curves)

find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
add_library(modlane_openssl_peer STATIC openssl_peer.cpp)
target_include_directories(modlane_openssl_peer PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(modlane_openssl_peer PUBLIC modlane::curves OpenSSL::Crypto)
target_link_libraries(modlane_test_cases PUBLIC modlane_openssl_peer)

# What .ci/constant-time runs.
find_path(MODLANE_VALGRIND_INCLUDE valgrind/memcheck.h)
if(MODLANE_VALGRIND_INCLUDE)
  add_executable(modlane_constant_time EXCLUDE_FROM_ALL constant_time/main.cpp
                                       constant_time/trace.cpp)
  target_include_directories(modlane_constant_time PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(modlane_constant_time PRIVATE modlane::curves modlane::paillier
                                                      modlane_test_encodings)
endif()
