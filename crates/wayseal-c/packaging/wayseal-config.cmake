# Defines wayseal::static and, where it is installed, wayseal::shared.
get_filename_component(_wayseal "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET wayseal::static)
  add_library(wayseal::static STATIC IMPORTED)
  set_target_properties(wayseal::static PROPERTIES
    IMPORTED_LOCATION "${_wayseal}/lib/libwayseal.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_wayseal}/include"
    INTERFACE_LINK_LIBRARIES "@SYSTEM_LIBRARIES@")
  if(EXISTS "${_wayseal}/lib/libwayseal.so")
    add_library(wayseal::shared SHARED IMPORTED)
    set_target_properties(wayseal::shared PROPERTIES
      IMPORTED_LOCATION "${_wayseal}/lib/libwayseal.so"
      INTERFACE_INCLUDE_DIRECTORIES "${_wayseal}/include")
  endif()
endif()
unset(_wayseal)
