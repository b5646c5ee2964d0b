set(generator executor.cpp image.cpp isa.cpp lanes.cpp registers.cpp scheduler.cpp spu_backend.cpp)
target_sources(modlane PRIVATE ${generator} simulator.cpp)
# Code is generated once for each size, so optimising the generator takes longer than it saves.
set_source_files_properties(${generator} TARGET_DIRECTORY modlane PROPERTIES COMPILE_OPTIONS -O1)
