# A user's project, which .ci/packages builds outside the checkout by each route.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

# The build folders are those in which a compiler cache knows modlane's objects.
if(ROUTE STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(modlane GIT_REPOSITORY ${URL} GIT_TAG ${TAG}
                       SOURCE_DIR ${SOURCE} BINARY_DIR ${SOURCE}-build)
  FetchContent_MakeAvailable(modlane)
elseif(ROUTE STREQUAL "subdirectory")
  add_subdirectory(${SOURCE} ${SOURCE}/build)
else()
  enable_language(C)
  find_package(modlane 0.1 REQUIRED COMPONENTS factor dlog ecies c)
  add_executable(c_user interface_test.c)
  target_link_libraries(c_user PRIVATE modlane::c gmp)
  add_executable(parts parts.cpp)
  target_link_libraries(parts PRIVATE modlane::factor modlane::dlog modlane::ecies)
endif()

add_executable(user batch.cpp)
target_link_libraries(user PRIVATE modlane::modlane)
