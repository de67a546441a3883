# Run as a script. Installs BUILD, moves the copy, and uses it from an outside project in WORK.
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})
set(configure ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/outside -G ${GENERATOR}
  -DCMAKE_CXX_COMPILER=${COMPILER})

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/first)
file(RENAME ${WORK}/first ${WORK}/moved)
run(${configure} -B found -DCMAKE_PREFIX_PATH=${WORK}/moved)
run(${CMAKE_COMMAND} --build found)
run(found/outside)
run(moved/bin/conecl inspect ball.nii.gz)
foreach(file bash-completion/completions/conecl zsh/vendor-completions/_conecl
    fish/vendor_completions.d/conecl.fish)
  run(test -s moved/share/${file})
endforeach()

# As a subdirectory only the user's own file is compiled; the rest would be the same build again.
run(${configure} -B within -DCONECL_SOURCES=${SOURCES} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
file(READ ${WORK}/within/compile_commands.json commands)
string(REGEX MATCH "\"command\": \"([^\n]*/ball\\.cpp)\"" found "${commands}")
run(sh -c "cd within && ${CMAKE_MATCH_1} -fsyntax-only")

find_program(shlibdeps dpkg-shlibdeps)
if(shlibdeps)
  run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -B packed)
  file(GLOB package ${WORK}/packed/*.deb)
  execute_process(COMMAND dpkg-deb --field ${package} Depends OUTPUT_VARIABLE depends)
  foreach(needed opencl-icd libtiff libnifti2 libmeshoptimizer libc6)
    if(NOT depends MATCHES ${needed})
      message(FATAL_ERROR "the package does not depend on ${needed}: ${depends}")
    endif()
  endforeach()
  if(depends MATCHES "mpi")
    message(FATAL_ERROR "the package must not need MPI: ${depends}")
  endif()
endif()
