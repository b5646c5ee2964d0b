# It wraps these two, whatever their own options say.
foreach(part IN ITEMS dlog ecies)
  if(NOT TARGET modlane_${part})
    add_subdirectory(${PROJECT_SOURCE_DIR}/apps/${part} ${PROJECT_BINARY_DIR}/apps/${part})
  endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(modlane_c SHARED ${sources})
add_library(modlane::c ALIAS modlane_c)
target_include_directories(modlane_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(modlane_c PRIVATE MODLANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(modlane_c PRIVATE modlane::factor modlane::curves modlane::dlog modlane::ecies)
# It is never unloaded, as OpenMP's idle threads would then run code that is gone.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(modlane_c PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(modlane_c PROPERTIES LINK_DEPENDS ${exports} VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
