#include "Formats.h"
#include "cudalint/Core/Wording.h"

namespace cudalint {

ArrayRef<Format> allFormats() {
  static constexpr Format Formats[] = {
      {"text", printText},     {"concise", printConcise},
      {"json", printJson},     {"sarif", printSarif},
      {"github", printGitHub}, {"gitlab", printGitLab}};
  return Formats;
}

Expected<Format> findFormat(StringRef Name) {
  std::vector<std::string> Valid;
  for (const Format &Each : allFormats()) {
    if (Each.Name == Name)
      return Each;
    Valid.push_back(Each.Name.str());
  }
  return llvm::createStringError("unknown format '" + Name + "'" +
                                 suggestName(Name, Valid));
}

} // namespace cudalint
