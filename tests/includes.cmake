# Fails unless, with the include PATHS, the COMPILER finds just the HEADERS that match ALLOWED.
list(TRANSFORM PATHS PREPEND -I)
foreach(header IN LISTS HEADERS)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "#include <${header}>"
    COMMAND "${COMPILER}" ${PATHS} -E -x c - RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE cause)
  if(header MATCHES "${ALLOWED}" AND failed)
    message(SEND_ERROR "${header} is allowed, but: ${cause}")
  elseif(NOT header MATCHES "${ALLOWED}" AND NOT cause MATCHES "${header}")
    message(SEND_ERROR "${header} is forbidden, but the compiler finds it")
  endif()
endforeach()
