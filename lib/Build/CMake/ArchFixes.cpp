// Makes a pinned CUDA_ARCHITECTURES the default that CMAKE_CUDA_ARCHITECTURES
// and CUDAARCHS override.

#include "Editing.h"
#include "Variables.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::cmake {

using CommandSet = llvm::SmallSetVector<const Command *, 4>;

static constexpr llvm::StringLiteral Guard =
    "NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS}";

static bool isListElement(const ArchFlag &Flag) {
  return Flag.Form == ArchFlag::Syntax::CMakeList;
}

static bool needsAtLeast(const Target &Output, StringRef Version) {
  return compareVersions(Output.CMake.MinimumVersion, Version) >= 0;
}

/// Whether the compile has only what CMake gives when nobody chooses, and so
/// would take a new default.
static bool leavesArchsUnset(const Target &Owner, const Compile &Step) {
  bool IsUnset =
      Owner.CMake.ArchAssignments.empty() && Owner.CMake.ArchProperties.empty();
  return llvm::is_contained(Step.Archs.Flags, ArchFlag::compilerDefault()) ||
         (IsUnset && llvm::none_of(Step.Archs.Flags, isListElement));
}

static Fix defaultFix(bool IsSafe, std::vector<Edit> Edits) {
  return {IsSafe,
          "make it the default for CMAKE_CUDA_ARCHITECTURES and CUDAARCHS",
          std::move(Edits),
          "an existing build folder has cached its architectures: delete its "
          "CMakeCache.txt"};
}

/// The setting of the property in \p Pin, or all of \p Pin if it sets nothing
/// else.
static Span settingIn(const Command &Pin) {
  if (Pin.Name == "set" || Pin.Name == "set_property")
    return Pin.Where;
  ArrayRef<Argument> Arguments = Pin.Arguments;
  const Argument *Name = llvm::find_if(Arguments, [](const Argument &Each) {
    return Each.constant() == "CUDA_ARCHITECTURES";
  });
  if (Pin.Name != "set_target_properties" || Name == Arguments.begin() ||
      Arguments.end() - Name < 2)
    return {};
  if (Name[-1].constant() == "PROPERTIES" && Name + 2 == Arguments.end())
    return Pin.Where;
  return {Pin.Where.File, Name[-1].Where.End, Name[1].Where.End};
}

namespace {

/// The plan to move a pin to before the command that enables CUDA.
class PinMover {
public:
  PinMover(EditedTarget In, const Compile &Step)
      : In(In), Step(Step),
        Enabling(In.Scripts.commandAt(In.Output.CMake.EnablesCuda)) {}

  std::optional<Fix> run() {
    if (!Enabling || !collectPins() || !collectHelpers() ||
        isOverruledOutside())
      return std::nullopt;
    std::vector<Edit> Edits = {
        NewLines(*Enabling)
            .addIf(Guard, NewLines(*Enabling).add("set", ArchVariable + " " +
                                                             typedValue()))
            .before()};
    llvm::SmallMapVector<const SourceFile *, std::vector<Span>, 1> Commands;
    for (const Command *Pin : Pins) {
      Span Setting = settingIn(*Pin);
      if (!Setting || enablesCudaItself(*Pin->Where.File))
        return std::nullopt;
      if (Setting == Pin->Where)
        Commands[Setting.File].push_back(Setting);
      else
        Edits.push_back({Setting, ""});
    }
    for (const auto &[File, Removed] : Commands)
      llvm::append_range(
          Edits,
          In.Whole.layoutOf(*File, In.Project).removeStatements(Removed));
    return defaultFix(!ChangesOthers, std::move(Edits));
  }

private:
  /// Whether a preset, a toolchain file or a script sets the variable, which a
  /// target's own property has so far kept from that target.
  bool isOverruledOutside() const {
    return !IsByVariable &&
           llvm::any_of(In.Whole.filesMentioning(ArchVariable),
                        [&](const SourceFile *File) {
                          return !In.Project.Files.contains(File->path().str());
                        });
  }

  /// Whether `configure_file` may have put a variable's value into a header.
  bool isInMadeHeader() const {
    return llvm::any_of(ArrayRef(Step.Defines).take_back(Step.MadeDefines),
                        [&](StringRef Define) {
                          return Define.split('=').second.contains(
                              Step.Archs.names().front()->number().str());
                        });
  }

  std::string typedValue() const {
    SmallVector<StringRef> Elements;
    for (const ArchFlag &Flag : Step.Archs.Flags)
      Elements.push_back(Flag.Value.str());
    return llvm::join(Elements, " ");
  }

  /// Whether \p File is a project of its own, which would lose its default
  /// when it is built alone.
  bool enablesCudaItself(const SourceFile &File) const {
    return &File != Enabling->Where.File &&
           llvm::any_of(In.Scripts.uses("CUDA").Commands,
                        [&](const Command *C) {
                          return C->Where.File == &File && C->Name == "project";
                        });
  }

  /// False if moving the pin would change \p Other's meaning in a way that the
  /// user did not ask for.
  bool addUser(const Target &Owner, const Compile &Other) {
    const CMakeTargetDetails &Details = Owner.CMake;
    if (Other.Archs.Flags != Step.Archs.Flags) {
      ChangesOthers |= leavesArchsUnset(Owner, Other);

      // The same target is pinned otherwise under some condition, or another
      // takes its architectures from the variable.
      return Other.Where != Step.Where &&
             (Details.ArchAssignments.empty() ||
              !Details.ArchProperties.empty() || IsByVariable);
    }
    if (Owner.Where != Other.Where || Details.EnablesCuda != Enabling->head() ||
        Details.ArchAssignments.size() != size_t(IsByVariable) ||
        Details.ArchProperties.empty() != IsByVariable)
      return false;
    for (Span Pin :
         IsByVariable ? Details.ArchAssignments : Details.ArchProperties)
      Pins.insert(In.Scripts.commandAt(Pin));
    return true;
  }

  bool collectPins() {
    IsByVariable = In.Output.CMake.ArchProperties.empty();
    std::vector<const Target *> Others;
    for (const Configuration &Variant : In.Project.Configurations)
      for (const auto &Owner : Variant.Targets)
        for (const Compile &Other : Owner->Compiles) {
          if (Other.Lang != Language::Cuda)
            continue;
          if (!addUser(*Owner, Other))
            return false;
          if (Other.Archs.Flags != Step.Archs.Flags)
            Others.push_back(Owner.get());
        }
    // A function may pin other targets, to other values, with the same command.
    return !Pins.empty() && llvm::none_of(Others, [&](const Target *Other) {
      return llvm::any_of(Other->CMake.ArchProperties, [&](Span Pin) {
        return Pins.contains(In.Scripts.commandAt(Pin));
      });
    });
  }

  /// Adds the `set` of a variable that only carries the value to the pins.
  bool collectHelpers() {
    CommandSet Helpers;
    for (const ArchName *Name : Step.Archs.names()) {
      const Command *Typed = In.Scripts.commandAt(Name->where());
      if (!Typed)
        return false;
      if (!Pins.contains(Typed))
        Helpers.insert(Typed);
    }
    for (const Command *Helper : Helpers) {
      if (Helper->Name != "set" || Helper->constant(0).empty() ||
          isInMadeHeader() ||
          !llvm::all_of(
              usesInBuild(In, Helper->constant(0)), [&](const Command *Use) {
                return Use == Helper ||
                       (Pins.contains(Use) &&
                        Use->Where.text().count(
                            ("{" + Helper->constant(0) + "}").str()) == 1);
              }))
        return false;
    }
    Pins.insert_range(Helpers);
    return true;
  }

  EditedTarget In;
  const Compile &Step;
  const Command *Enabling;
  bool IsByVariable = false;
  CommandSet Pins;
  bool ChangesOthers = false;
};

} // namespace

/// Guards a `set(CMAKE_CUDA_ARCHITECTURES ...)` that already comes early
/// enough.
static std::optional<Fix> guardInPlace(EditedTarget In) {
  const CMakeTargetDetails &Details = In.Output.CMake;
  if (!Details.ArchProperties.empty() || Details.ArchAssignments.size() != 1 ||
      Details.AssignsArchsAfterEnabling)
    return std::nullopt;
  const Command *Pin = In.Scripts.commandAt(Details.ArchAssignments[0]);
  if (!Pin || assignedVariable(*Pin) != ArchVariable)
    return std::nullopt;
  return defaultFix(
      /*IsSafe=*/true,
      {NewLines(*Pin).addIf(Guard, NewLines(*Pin).addNeighbour()).instead()});
}

/// For a value that is put together after CUDA is enabled, and so cannot move:
/// notes beforehand that the user chose nothing, and lets every assignment
/// depend on that.
static std::optional<Fix> guardEveryAssignment(EditedTarget In,
                                               const Compile &Pinned) {
  std::string Flag = In.Whole.freshName("USE_DEFAULT_CUDA_ARCHITECTURES");
  const Command *Enabling = In.Scripts.commandAt(In.Output.CMake.EnablesCuda);
  if (!Enabling || !In.Output.CMake.ArchProperties.empty() ||
      !usesInBuild(In, "USE_DEFAULT_CUDA_ARCHITECTURES").empty())
    return std::nullopt;
  CommandSet Pins;
  bool ChangesOthers = false;
  for (const Configuration &Variant : In.Project.Configurations) {
    for (const auto &Owner : Variant.Targets) {
      ArrayRef<Span> Assignments = Owner->CMake.ArchAssignments;
      for (const Span &Where : Assignments) {
        const Command *Pin = In.Scripts.commandAt(Where);
        if (!Pin || Where.File != Enabling->Where.File ||
            Where < Enabling->Where || assignedVariable(*Pin) != ArchVariable ||
            Pin->hasKeyword("CACHE") ||
            (&Where == Assignments.begin() && Pin->Name != "set"))
          return std::nullopt;
        Pins.insert(Pin);
      }
      for (const Compile &Step : Owner->Compiles)
        ChangesOthers |=
            Step.Archs.Flags.size() > 1 &&
            llvm::is_contained(Step.Archs.Flags, ArchFlag::compilerDefault());
    }
  }
  // A variable that carries the value may decide other things, which must
  // follow.
  if (!llvm::all_of(Pinned.Archs.names(), [&](const ArchName *Name) {
        return Pins.contains(In.Scripts.commandAt(Name->where()));
      }))
    return std::nullopt;
  // With any value set, CMake caches none that would pass for the user's.
  std::vector<Edit> Edits = {
      NewLines(*Enabling)
          .addIf(Guard, NewLines(*Enabling)
                            .add("set", Flag + " TRUE")
                            .add("set", ArchVariable + " OFF"))
          .before()};
  for (const Command *Pin : Pins)
    Edits.push_back(
        NewLines(*Pin).addIf(Flag, NewLines(*Pin).addNeighbour()).instead());
  return defaultFix(!ChangesOthers, std::move(Edits));
}

std::optional<Fix> makeOverridable(EditedTarget In, const Compile &Step) {
  if (Step.Archs.names().empty())
    return std::nullopt;
  bool IsPlainList = llvm::all_of(Step.Archs.Flags, [](const ArchFlag &Flag) {
    return isListElement(Flag) && Flag.isLiteral();
  });
  if (IsPlainList) {
    if (std::optional<Fix> Guarded = guardInPlace(In))
      return Guarded;
    if (std::optional<Fix> Moved = PinMover(In, Step).run())
      return Moved;
    if (std::optional<Fix> Guarded = guardEveryAssignment(In, Step))
      return Guarded;
  }
  return moveIntoCache(In, Step);
}

/// Whether \p Use hands the variable's value on, or tests that it is set,
/// without looking at the numbers.
static bool onlyPassesOn(const Command &Use, StringRef Variable) {
  if (Use.isCondition())
    return !containsAny(Use.Where.text(),
                        {"LESS", "GREATER", " EQUAL", "MATCHES", "IN_LIST"});
  if (isOneOf(Use.Name, {"set_target_properties", "set_property"}))
    return Use.hasKeyword("CUDA_ARCHITECTURES") || Use.hasKeyword("CACHE");
  return isOneOf(Use.Name, {"message", "mark_as_advanced", "endif", "else"}) ||
         (Use.Name == "set" &&
          isOneOf(Use.constant(0), {Variable, ArchVariable}));
}

/// Whether `all-major` can stand for the list that \p Flag is in.
static bool allowsAllMajorInList(EditedTarget In, const ArchSet &Archs,
                                 const ArchFlag &Flag) {
  const Command *Typed = In.Scripts.commandAt(Flag.Value.spelling());
  if (!Typed || !needsAtLeast(In.Output, "3.23"))
    return false;
  // It must be the whole list, once what the toolkit rejects is dropped.
  for (const ArchFlag &Other : Archs.Flags)
    if (Other != Flag &&
        (!isListElement(Other) || !Other.isLiteral() ||
         (Other.Names[0].Value &&
          In.Variant.Toolkits.back().accepts(*Other.Names[0].Value))))
      return false;
  StringRef Variable = assignedVariable(*Typed);
  if (Variable.empty() ? !Typed->hasKeyword("CUDA_ARCHITECTURES")
                       : Typed->Name != "set")
    return false;
  return llvm::all_of(Strings{Variable, ArchVariable}, [&](StringRef Name) {
    return llvm::all_of(usesInBuild(In, Name), [&](const Command *Use) {
      return onlyPassesOn(*Use, Name);
    });
  });
}

bool allowsAllMajor(EditedTarget In, const ArchFlag &Flag) {
  return llvm::all_of(In.Output.Compiles, [&](const Compile &Step) {
    if (!llvm::is_contained(Step.Archs.Flags, Flag))
      return true;
    return isListElement(Flag) ? allowsAllMajorInList(In, Step.Archs, Flag)
                               : llvm::none_of(Step.Archs.Flags, isListElement);
  });
}

} // namespace cudalint::cmake
