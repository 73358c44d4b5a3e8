#include "Formats.h"
#include "cudalint/Core/Wording.h"

namespace cudalint {

Expected<Format> findFormat(StringRef Name) {
  static constexpr Format Formats[] = {
      {"text", printText},     {"concise", printConcise},
      {"json", printJson},     {"sarif", printSarif},
      {"github", printGitHub}, {"gitlab", printGitLab}};
  std::vector<std::string> Valid;
  for (const Format &Each : Formats) {
    if (Each.Name == Name)
      return Each;
    Valid.push_back(Each.Name.str());
  }
  return llvm::createStringError("unknown format '" + Name + "'" +
                                 suggestName(Name, Valid));
}

} // namespace cudalint
