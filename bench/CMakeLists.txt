find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(fmt REQUIRED)

add_executable(modlane_targets ceiling.cpp peers.cpp targets.cpp timing.cpp workload.cpp)
target_include_directories(modlane_targets PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(modlane_targets PRIVATE modlane OpenSSL::Crypto fmt::fmt)
