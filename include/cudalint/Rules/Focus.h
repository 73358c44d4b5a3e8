// The files whose findings are wanted, and what the rules ask about the others
// when they have been given only some of a project's sources.

#ifndef CUDALINT_RULES_FOCUS_H
#define CUDALINT_RULES_FOCUS_H

#include "cudalint/Core/SourceFile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

namespace cudalint {

class Focus {
public:
  struct Questions {
    /// Functions whose definitions matter, and words whose every use does.
    std::set<std::string, std::less<>> Definitions, Mentions;
    /// A fix would follow the way in which the project checks its launches.
    bool Habits = false;
    bool Everything = false;
  };

  /// On the whole project.
  Focus() = default;
  explicit Focus(const llvm::StringSet<> &Wanted) : Wanted(&Wanted) {}

  bool isWhole() const { return !Wanted; }
  bool has(Span Where) const {
    return !Wanted || (Where && Wanted->contains(Where.File->path()));
  }

  void askForDefinition(StringRef Name) {
    if (Wanted && Listens && !Asked.Definitions.contains(Name))
      Asked.Definitions.emplace(Name);
  }
  void askForMentions(StringRef Word) {
    if (Wanted && Listens)
      Asked.Mentions.emplace(Word);
  }
  /// While the result lives, no question is noted.
  [[nodiscard]] auto quiet() { return llvm::SaveAndRestore(Listens, false); }

  Questions Asked;

private:
  const llvm::StringSet<> *Wanted = nullptr;
  bool Listens = true;
};

} // namespace cudalint

#endif
