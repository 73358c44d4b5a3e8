cudalint_add_library(cudalintReport
  ApplyFixes.cpp
  ConciseFormat.cpp
  Diff.cpp
  Formats.cpp
  JsonFormat.cpp
  ReplaceFile.cpp
  Snippet.cpp
  TextFormat.cpp
  TextParts.cpp
  DEPENDS cudalintCore)
