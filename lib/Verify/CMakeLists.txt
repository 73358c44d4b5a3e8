cudalint_add_library(cudalintVerify
  Builder.cpp
  Flags.cpp
  Harness.cpp
  Machine.cpp
  Manifest.cpp
  Prediction.cpp
  Probe.cpp
  Process.cpp
  ProgressLine.cpp
  Report.cpp
  Runner.cpp
  ScratchDirectory.cpp
  SourceTree.cpp
  DEPENDS cudalintCuda)

cudalint_embed(cudalintVerify probeSources
  data/harness.cu data/link.cpp.in data/link-calls.txt data/samples.cu)
