# cmake -DFILES=... -DOUTPUT=... -P embed.cmake
# Defines what kernels/sources.h declares: some_name.cl becomes kSomeName.
set(code "#include \"backends/opencl/kernels/sources.h\"\n")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  cmake_path(GET file STEM stem)
  string(REPLACE "_" ";" words ${stem})
  set(symbol k)
  foreach(word IN LISTS words)
    string(SUBSTRING ${word} 0 1 initial)
    string(SUBSTRING ${word} 1 -1 rest)
    string(TOUPPER ${initial} initial)
    string(APPEND symbol ${initial}${rest})
  endforeach()
  file(READ ${file} text)
  # With #line, a driver's build log points into the right file.
  string(APPEND code "const char assay::opencl::source::${symbol}[] = "
                     "R\"source(#line 1 \"${name}\"\n${text})source\";\n")
endforeach()
file(WRITE ${OUTPUT} "${code}")
