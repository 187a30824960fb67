# Writes kRuleSet to OUTPUT, so that no change to a check can leave stored reports looking current.
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 12 hash)
file(WRITE ${OUTPUT} "#include \"validator/report/rule_set.h\"\n"
                     "const char* const assay::kRuleSet = \"${VERSION}+${hash}\";\n")
