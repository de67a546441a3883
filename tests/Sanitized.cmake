# What runs under the sanitizers. Those builds are unoptimised and slow, so the cases are small.

# conecl_sanitize(SANITIZER FOLDER CASE...) adds a test, labelled SANITIZER, for each case of
# FOLDER_tests. A CASE is the start of a case's name, a file's name, or "small:" and a subfolder.
function(conecl_sanitize sanitizer folder)
  if(NOT CONECL_SANITIZE MATCHES ${sanitizer})
    return()
  endif()
  set(wanted)
  foreach(case IN LISTS ARGN)
    if(case MATCHES "^small:(.*)")
      set(filter --test-suite=small --source-file=*/${CMAKE_MATCH_1}/*)
      list(APPEND wanted "^[^ ]*/${CMAKE_MATCH_1}/[^ /]* .*\"small\"")
    elseif(case MATCHES "\\.cpp$")
      set(filter --source-file=*/${case})
      string(REPLACE "*" "[^ ]*" pattern ${case})
      list(APPEND wanted "^[^ ]*/${pattern} ")
    else()
      set(filter --test-case=${case}*)
      string(REPLACE "?" "." pattern ${case})
      list(APPEND wanted "\"${pattern}")
    endif()
    string(MAKE_C_IDENTIFIER ${case} name)
    add_test(NAME ${sanitizer}.${folder}.${name} COMMAND ${folder}_tests ${filter})
    set_tests_properties(${sanitizer}.${folder}.${name} PROPERTIES
      LABELS ${sanitizer}
      ENVIRONMENT "${test_environment}"
      FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endforeach()

  # The other files of tests are not compiled.
  list(JOIN wanted "|" wanted)
  get_target_property(sources ${folder}_tests SOURCES)
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    file(READ ${source} text)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    if(NOT "${name} ${text}" MATCHES "${wanted}")
      set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
    endif()
  endforeach()
endfunction()

conecl_sanitize(address host *_test.cpp)
conecl_sanitize(address reconstruction small:ct small:surface geometry_test.cpp
  "a scan that alignment cannot take" "either value can be held" "small components go"
  "a mesh full of tunnels" "a mesh is measured" "two devices give the volume of one"
  "a solver refuses what it cannot do")
conecl_sanitize(address engine "the parts of a job array join" "a run with a mesh is resumed"
  "previews of a scan" "mesh undoes a file's scaling" "lines writes a volume"
  "filter keeps a volume's type")

conecl_sanitize(thread host runtime_test.cpp sharing_test.cpp)
conecl_sanitize(thread reconstruction frames_test.cpp "two devices give the volume of one"
  "a failure on one of two devices" "unequal workers help")
if(TARGET conecl_mpi)
  set(mpi_case "one? two and three ranks")
endif()
conecl_sanitize(thread engine "threads go from files to files" "a run with a mesh is resumed"
  ${mpi_case})
