# curves/ is a library of its own.
file(GLOB sources CONFIGURE_DEPENDS
     *.cpp algorithms/*.cpp modulus/*.cpp program/*.cpp schedule/*.cpp text/*.cpp)
target_sources(modlane PRIVATE ${sources})
