cudalint_add_library(cudalintCore
  Archive.cpp
  BytePool.cpp
  EmbeddedFile.cpp
  Encoding.cpp
  FileStore.cpp
  Finding.cpp
  Paths.cpp
  PythonTokens.cpp
  SourceFile.cpp
  Table.cpp
  Text.cpp
  Wording.cpp
  DEPENDS cudalintLLVMSupport)
