// A project in memory, read by the Make reader.

#ifndef CUDALINT_TEST_UNIT_BUILD_MAKEPROJECT_H
#define CUDALINT_TEST_UNIT_BUILD_MAKEPROJECT_H

#include "TestProject.h"
#include "cudalint/Build/BuildEditor.h"
#include "cudalint/Build/Readers.h"

namespace cudalint {

/// A project's builds. Every project has a.cu, b.cu and main.c.
class MakeProject {
public:
  using Strings = std::vector<std::string>;

  MakeProject(const std::string &Makefile, StringRef Toolkit = "13.0")
      : MakeProject(TestFiles{{"Makefile", Makefile}}, Toolkit) {}
  MakeProject(const TestFiles &Given, StringRef Toolkit = "13.0")
      : Files(testProject(withSources(Given))) {
    Strings Paths;
    for (const auto &File : Given)
      Paths.push_back("/project/" + File.first);
    Builds = readMakefiles(Files, Paths,
                           {llvm::cantFail(parseToolkitRange(Toolkit))});
  }

  const Build &build() const { return Builds.front(); }
  const Configuration &usual() const { return build().Configurations.front(); }
  const Target &target(StringRef Name) const { return *usual().find(Name); }
  const Compile &compile() const {
    return usual().Targets.front()->Compiles.front();
  }

  /// "name: sources [architectures] -Ddefines -llibraries +dependencies ?".
  static Strings summary(const Configuration &Variant) {
    Strings Lines;
    for (const auto &Output : Variant.Targets) {
      std::string &Line = Lines.emplace_back(Output->Name + ":");
      for (const Compile &Step : Output->Compiles) {
        for (StringRef Source : Step.Sources)
          Line += " " + Source.drop_front(strlen("/project/")).str();
        for (const ArchName *Name : Step.Archs.names())
          Line += " [" + Name->Spelling.str().str() + "]";
        for (const std::string &Define : Step.Defines)
          Line += " -D" + Define;
      }
      for (const LinkedLibrary &Library : Output->Libraries)
        Line += " -l" + Library.Name;
      for (const std::string &Name : Output->Dependencies)
        Line += " +" + Name;
      Line += Output->HasUnknownInputs ? " ?" : "";
    }
    return Lines;
  }
  Strings summary() const { return summary(usual()); }

  /// The last assumption of each configuration but the default.
  Strings variants() const {
    Strings All;
    for (const Configuration &Variant : build().Configurations)
      if (!Variant.Assumptions.empty())
        All.push_back(Variant.Assumptions.back().describe());
    return All;
  }

  std::string gaps() const {
    std::string All;
    for (const Gap &Each : build().Gaps)
      All += Each.Reason + "\n";
    return All;
  }

  /// The makefile with the fixes that \p Choose gives for all its targets.
  std::string fixed(function_ref<std::optional<Fix>(TargetInBuild)> Choose) {
    std::set<std::pair<Span, std::string>> Edits;
    for (const Configuration &Variant : build().Configurations)
      for (const auto &Output : Variant.Targets)
        if (std::optional<Fix> Remedy = Choose({build(), Variant, *Output}))
          for (const Edit &Each : Remedy->Edits)
            Edits.emplace(Each.Range, Each.Replacement);
    std::string Result = Files.read(build().Path)->contents().str();
    for (const auto &[Range, Replacement] : llvm::reverse(Edits))
      Result.replace(Range.Begin, Range.size(), Replacement);
    return Result;
  }

  FileStore Files;
  std::vector<Build> Builds;

private:
  static TestFiles withSources(TestFiles Given) {
    Given.insert({{"a.cu", ""}, {"b.cu", ""}, {"main.c", ""}});
    return Given;
  }
};

} // namespace cudalint

#endif
