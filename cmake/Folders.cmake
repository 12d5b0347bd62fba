# How a source folder becomes a target.

# Makes a C library the target qtrace_needs::NAME if it is found. REQUIRED may follow.
function(qtrace_find name header debian_package)
  find_path(QTRACE_${name}_INCLUDE ${header})
  find_library(QTRACE_${name}_LIBRARY ${name})
  if(NOT QTRACE_${name}_INCLUDE OR NOT QTRACE_${name}_LIBRARY)
    if("REQUIRED" IN_LIST ARGN)
      message(FATAL_ERROR "lib${name} and its headers are missing (Debian: ${debian_package})")
    endif()
  elseif(NOT TARGET qtrace_needs::${name})
    add_library(qtrace_needs::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(qtrace_needs::${name} PROPERTIES
      IMPORTED_LOCATION "${QTRACE_${name}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${QTRACE_${name}_INCLUDE}")
  endif()
endfunction()

function(qtrace_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${QTRACE_STRICT}>:-Werror>)
endfunction()

# The static libqtrace is joined and has its symbols hidden by tools that need machine code, even in
# a project that builds everything with link-time optimisation.
function(qtrace_machine_code target)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_compile_options(${target} PRIVATE -fno-lto)
endfunction()

# Makes a library of the sources that match GLOBS. Its users see this folder's headers, as
# "folder/name.h", and those of the targets in USES: any other include fails to build. Where two
# targets share a folder, SHOWS has the globs of the entries that belong to this one.
function(qtrace_folder target type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "GLOBS;SHOWS;USES")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_GLOBS})
  set(shown "${CMAKE_CURRENT_SOURCE_DIR}")
  if(arg_SHOWS)
    file(GLOB shown CONFIGURE_DEPENDS ${arg_SHOWS})
  endif()
  set(view "${PROJECT_BINARY_DIR}/visible/${target}")
  foreach(entry IN LISTS shown)
    file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${entry}")
    get_filename_component(parent "${view}/${name}" DIRECTORY)
    file(MAKE_DIRECTORY "${parent}")
    file(CREATE_LINK "${entry}" "${view}/${name}" SYMBOLIC)
  endforeach()
  add_library(${target} ${type} ${sources})
  target_include_directories(${target} PUBLIC "${view}")
  target_link_libraries(${target} PUBLIC ${arg_USES})
  qtrace_warnings(${target})
endfunction()

# Builds the files that match the globs into TARGET, as `const struct embedded_file SYMBOL[]`
# (base/embedded.h).
function(qtrace_embed target symbol)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(code "#include \"base/embedded.h\"\nconst struct embedded_file ${symbol}[] = {\n")
  foreach(file IN LISTS files)
    get_filename_component(name "${file}" NAME_WLE)
    file(READ "${file}" bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(APPEND code "{\"${name}\", (const char *)(const unsigned char[]){${bytes}0}},\n")
  endforeach()
  file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c" CONTENT "${code}{0, 0}};\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
endfunction()
