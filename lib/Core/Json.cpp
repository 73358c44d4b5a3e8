#include "cudalint/Core/Json.h"

namespace cudalint {

static constexpr int MaxNesting = 100;

Expected<llvm::json::Value> parseJson(const SourceFile &File) {
  StringRef Json = File.contents().substr(File.textStart());
  int Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Json.size(); At += Json[At] == '\\' ? 2 : 1) {
    InString ^= Json[At] == '"';
    if (InString)
      continue;
    Depth += Json[At] == '[' || Json[At] == '{';
    Depth -= Json[At] == ']' || Json[At] == '}';
    if (Depth > MaxNesting)
      return llvm::createStringError("it is nested more than " +
                                     Twine(MaxNesting) + " deep");
  }
  return llvm::json::parse(Json);
}

} // namespace cudalint
