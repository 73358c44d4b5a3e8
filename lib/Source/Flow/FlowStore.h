// Summarises a header's function once for all units in which it means the same.

#ifndef CUDALINT_LIB_SOURCE_FLOW_FLOWSTORE_H
#define CUDALINT_LIB_SOURCE_FLOW_FLOWSTORE_H

#include "cudalint/Source/Code.h"

namespace cudalint {

/// All that a summary may take from the declarations of a word in any scope.
/// More would tie it to headers that it has nothing to do with.
struct Namesakes {
  Namesakes(const syntax::Tree &Syntax, uint32_t Word);

  bool Exist = false;
  bool AreSeveral = false;
  /// Of a function that has a default argument.
  size_t MostParameters = 0;
  /// The first, if all are variables.
  const syntax::Variable *Object = nullptr;
};

/// What a worker keeps from one unit to the next.
class FlowStore {
public:
  void startUnit(Code &Next);
  /// Adds to the unit's facts the functions and bases that \p Add would add for
  /// \p Subject. \p Setting tells apart what lookups do not.
  void summarize(const syntax::Decl &Subject, bool Setting,
                 function_ref<void()> Add);

private:
  /// A lookup, as it can be made in any unit.
  struct Question {
    /// A scope's fingerprint; 0 for any scope.
    uint64_t Scope = 0;
    /// Empty for all members.
    StringRef Word;

    /// What follows holds for this unit alone.
    uint32_t Unit = 0;
    uint64_t Answer = 0;
    /// The tokens that name the declarations which it has found, ascending.
    SmallVector<uint32_t, 2> Found;
  };

  struct Summary {
    SmallVector<uint32_t, 0> Questions;
    uint64_t Answers = 0;
    SmallVector<std::shared_ptr<const Function>, 1> Functions;
    SmallVector<Unit::Inheritance, 0> Bases;
  };

  void answer(Question &Asked) const;
  /// As they are at the token \p At.
  uint64_t answersTo(ArrayRef<uint32_t> Indices, uint32_t At);
  uint32_t questionFor(syntax::Lookup Made);

  std::vector<Question> Questions;
  llvm::DenseMap<std::pair<uint64_t, StringRef>, uint32_t> IndexOfQuestion;
  /// By their subject.
  llvm::DenseMap<uint64_t, SmallVector<Summary, 1>> Summaries;
  /// In nodes, calls and questions.
  size_t Size = 0;

  Code *In = nullptr;
  uint32_t Units = 0;
  /// The unit's namespaces and classes, by their fingerprints.
  llvm::DenseMap<uint64_t, const syntax::Scope *> Scopes;
};

} // namespace cudalint

#endif
