# Removes the rules without prerequisites from the file DEPFILE, because older
# versions of CMake reject them. They follow the first empty line.

file(READ "${DEPFILE}" _rules)
string(REGEX REPLACE "\n\n.*" "\n" _rules "${_rules}")
file(WRITE "${DEPFILE}" "${_rules}")
