file(GLOB sources CONFIGURE_DEPENDS *.cpp)
modlane_add_library(service ${sources})
target_link_libraries(modlane_service PUBLIC modlane::ecies PRIVATE OpenSSL::Crypto ${CMAKE_DL_LIBS})
target_compile_definitions(modlane_service PRIVATE MODLANE_VERSION="${PROJECT_VERSION}")
target_include_directories(modlane_service SYSTEM PRIVATE ${MODLANE_MICROHTTPD_INCLUDE})
if(CMAKE_CROSSCOMPILING)
  # Under the emulator, the program's search path must also hold for what libmicrohttpd loads.
  target_link_options(modlane_service INTERFACE $<BUILD_INTERFACE:LINKER:--disable-new-dtags>)
endif()
