# Defines wgslc_add_shaders(), which docs/cmake.md describes.

# A function keeps the policies of its definition. DEPFILE needs CMP0116.
cmake_policy(VERSION 3.21...4.0)

# Sets `variable` to the compiler flags for the caller's arg_* variables.
function(_wgslc_get_flags variable)
  set(flags "")
  foreach(package IN LISTS arg_PACKAGES)
    if(NOT package MATCHES "^([^=]+)=(.+)$")
      message(FATAL_ERROR "wgslc_add_shaders: expected NAME=PATH in PACKAGES, "
                          "found \"${package}\"")
    endif()
    set(name "${CMAKE_MATCH_1}")
    get_filename_component(path "${CMAKE_MATCH_2}" ABSOLUTE)
    list(APPEND flags "--package=${name}=${path}")
  endforeach()
  foreach(file IN LISTS arg_INCLUDES)
    get_filename_component(path "${file}" ABSOLUTE)
    list(APPEND flags "--include=${path}")
  endforeach()
  foreach(define IN LISTS arg_DEFINES)
    # A generator expression can give no element, or several.
    list(APPEND flags
         "$<$<NOT:$<STREQUAL:${define},>>:-D$<JOIN:${define},$<SEMICOLON>-D>>")
  endforeach()
  if(DEFINED arg_DIALECT)
    list(APPEND flags "--dialect=${arg_DIALECT}")
  endif()
  set(${variable} "${flags}" PARENT_SCOPE)
endfunction()

# Records that `source` is compiled to `output`, which must be unique.
function(_wgslc_register_output output source)
  get_property(previous GLOBAL PROPERTY "wgslc_source:${output}")
  if(previous)
    message(
      FATAL_ERROR
        "wgslc_add_shaders: two shaders have the same output \"${output}\": "
        "\"${previous}\" and \"${source}\". Give each its own target and "
        "OUTPUT_DIRECTORY.")
  endif()
  set_property(GLOBAL PROPERTY "wgslc_source:${output}" "${source}")
endfunction()

# Adds the rule for `source` to `target`, for the caller's arg_* variables.
function(_wgslc_add_shader target source directory)
  get_filename_component(source "${source}" ABSOLUTE)
  get_filename_component(stem "${source}" NAME_WLE)
  set(formats spv)
  set(outputs "${directory}/${stem}.spv")
  if(arg_EMBED)
    string(APPEND formats ",c")
    list(APPEND outputs "${directory}/${stem}.h")
  endif()
  if(arg_TYPES)
    string(APPEND formats ",c-types")
    list(APPEND outputs "${directory}/${stem}.types.h")
  endif()
  foreach(output IN LISTS outputs)
    _wgslc_register_output("${output}" "${source}")
  endforeach()

  _wgslc_get_flags(flags)
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target},${stem}.d")
  set(trim_command "")
  if(CMAKE_VERSION VERSION_LESS 3.25)
    set(trim_command COMMAND "${CMAKE_COMMAND}" "-DDEPFILE=${depfile}" -P
        "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/wgslcTrimDepfile.cmake")
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND wgslc::compiler "${source}" "--output=${directory}/"
            "--emit=${formats}" "--depfile=${depfile}" "${flags}"
            "${arg_OPTIONS}" ${trim_command}
    DEPENDS "${source}" wgslc::compiler
    DEPFILE "${depfile}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling shader ${target}/${stem}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${outputs})
endfunction()

# Creates the interface library `target`, whose build compiles SOURCES.
function(wgslc_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED;TYPES"
    "DIALECT;OUTPUT_DIRECTORY" "SOURCES;PACKAGES;INCLUDES;DEFINES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "wgslc_add_shaders: unexpected arguments: "
                        "${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT DEFINED arg_SOURCES)
    message(FATAL_ERROR "wgslc_add_shaders: SOURCES is missing or empty")
  endif()
  foreach(keyword IN ITEMS DIALECT OUTPUT_DIRECTORY)
    if(keyword IN_LIST arg_KEYWORDS_MISSING_VALUES)
      message(FATAL_ERROR "wgslc_add_shaders: ${keyword} requires a value")
    endif()
  endforeach()

  if(NOT DEFINED arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "wgslc/${target}")
  endif()
  get_filename_component(directory "${arg_OUTPUT_DIRECTORY}" ABSOLUTE BASE_DIR
                         "${CMAKE_CURRENT_BINARY_DIR}")
  add_library(${target} INTERFACE)
  set_property(TARGET ${target} PROPERTY WGSLC_OUTPUT_DIRECTORY "${directory}")
  if(arg_EMBED OR arg_TYPES)
    # With `directory` itself, the header of math.wgsl would hide <math.h>.
    get_filename_component(parent "${directory}" DIRECTORY)
    target_include_directories(${target}
                               INTERFACE "$<BUILD_INTERFACE:${parent}>")
  endif()
  foreach(source IN LISTS arg_SOURCES)
    _wgslc_add_shader(${target} "${source}" "${directory}")
  endforeach()
endfunction()
