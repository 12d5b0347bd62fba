# Fails if some of the OBJECTS use each other's functions or data in a circle, and names them.
execute_process(COMMAND "${NM}" --print-file-name --extern-only --portability ${OBJECTS}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)

# Each line is "BUILD/folder/CMakeFiles/target.dir/file.c.o: symbol type ...". Type U is a use.
string(REPLACE "${BUILD}/" "" symbols "${symbols}")
string(REGEX REPLACE "CMakeFiles/[^/]*/([^\n]*)\\.o:" "\\1" symbols "${symbols}")
string(REGEX MATCHALL "[^ \n]+ [^ \n]+ [BDRTU]" symbols "${symbols}")
foreach(line IN LISTS symbols)
  if(line MATCHES "(.+) (.+) [BDRT]$")
    set(file_of_${CMAKE_MATCH_2} "${CMAKE_MATCH_1}")
  endif()
endforeach()
foreach(line IN LISTS symbols)
  if(line MATCHES "(.+) (.+) U$")
    if(DEFINED file_of_${CMAKE_MATCH_2})
      string(APPEND uses "${CMAKE_MATCH_1} ${file_of_${CMAKE_MATCH_2}}\n")
    endif()
  endif()
endforeach()
if(NOT uses)
  message(FATAL_ERROR "no file uses another: the output of ${NM} was not understood")
endif()

# tsort prints the files of each circle, and then fails.
file(WRITE uses.txt "${uses}")
execute_process(COMMAND tsort uses.txt OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
