// The jobs of a workflow of GitHub Actions.

#include "Expression.h"
#include "Workflow.h"

namespace cudalint::scripts {

using Kind = Value::Kind;

static bool agrees(const Value &Entry, const Value &Pattern,
                   const Value &Axes) {
  return llvm::all_of(Pattern.elements(), [&](const Value &Key) {
    return !Axes.find(Key.str()) ||
           Entry[Key.str()].str() == Pattern[Key.str()].str();
  });
}

static python::Values entriesOf(const Value &Matrix) {
  python::Values Entries = combinationsOf(Matrix);
  python::Values Added = Matrix["include"].flattened();
  Added.resize(std::min(Added.size(), MaxMatrixSize));
  if (!Added.empty() && Entries.size() == 1 && Entries.front().Items->empty())
    return Added;
  for (const Value &Pattern : Matrix["exclude"].flattened())
    llvm::erase_if(Entries, [&](const Value &Entry) {
      return Pattern.Items && agrees(Entry, Pattern, Matrix);
    });
  size_t Original = Entries.size();
  for (const Value &More : Added) {
    bool Extends = false;
    for (const Value &Entry : ArrayRef(Entries).take_front(Original)) {
      if (!agrees(Entry, More, Matrix))
        continue;
      Extends = true;
      for (const Value &Key : More.elements())
        Entry.store(Key, More[Key.str()]);
    }
    if (!Extends)
      Entries.push_back(More);
  }
  return Entries;
}

namespace {

/// One job, in one entry of its matrix.
class JobReader {
public:
  JobReader(const Value &Workflow, const Value &Definition, const Value &Entry)
      : Workflow(Workflow), Definition(Definition), Entry(Entry) {}

  size_t run(const SourceFile &File, StartedBuilds &Into) {
    Runner = StringRef(describe(Definition["runs-on"])).lower();
    Value Container = Definition["container"];
    for (const Value &Holder : {Workflow, Container, Definition})
      addVariables(Holder["env"], Environment);
    python::Values Steps = Definition["steps"].flattened();
    llvm::erase_if(Steps,
                   [&](const Value &Step) { return test(Step) == false; });
    if (test(Definition) == false)
      return 1;

    std::string Image =
        describe(Container.Items ? Container["image"] : Container);
    std::string Inputs = describe(Entry), Scripts;
    for (const auto &[Name, Assigned] : Environment)
      Inputs += (Name + "=" + Assigned.str() + "\n").str();
    for (const Value &Step : Steps) {
      Inputs += describe(Step["with"]);
      Scripts += describe(Step["run"]);
    }
    // Other images and actions may set the architectures themselves.
    bool HasNoGpu = isHosted() &&
                    (Image.empty() || Image.find("=nvidia/cuda") == 0) &&
                    llvm::none_of(Steps, [](const Value &Step) {
                      return Step["uses"].str().starts_with("./");
                    });
    Job Running(File, Into, isWindows() ? Platform::Windows : Platform::Linux,
                {Image, Inputs, Scripts}, HasNoGpu);
    Running.Environment.insert(Environment.begin(), Environment.end());
    Running.Environment["RUNNER_OS"] = valueOf(Text("runner.os"));
    Running.Environment["RUNNER_ARCH"] = valueOf(Text("runner.arch"));
    size_t Cost = 10 + (Inputs.size() + Scripts.size()) / 64;
    for (const Value &Step : Steps)
      if (Step.find("run") && Cost < MaxWorkflowSteps)
        Cost += runStep(Step, Running);
    std::move(Running).finish();
    return Cost;
  }

private:
  bool isWindows() const { return StringRef(Runner).contains("windows"); }
  bool isHosted() const {
    StringRef Label = StringRef(Runner).trim("=\n");
    return (Label.starts_with("ubuntu-") || Label.starts_with("windows-")) &&
           Label.count('-') == 1 && !containsAny(Label, {"\n", "gpu"});
  }

  size_t runStep(const Value &Step, Job &Running) {
    Environment = Running.Environment;
    shell::Variables Own;
    addVariables(Step["env"], Own);
    for (const auto &[Name, Assigned] : Own)
      Environment[Name] = Assigned;
    Text Folder(".");
    Text Shell(isWindows() ? "pwsh" : "bash");
    for (const Value &Holder :
         {Workflow["defaults"]["run"], Definition["defaults"]["run"], Step}) {
      if (const Value *Given = Holder.find("working-directory"))
        Folder = expand(Given->Spelling);
      if (const Value *Given = Holder.find("shell"))
        Shell = Given->Spelling;
    }
    Text Script = expand(Step["run"].Spelling);
    if (Shell.str().starts_with("python"))
      return 1;
    if (containsAny(Shell.str(), {"pwsh", "powershell", "cmd"}))
      return Running.runOnWindowsShell(Script, Folder.str(), Own);
    return Running.run(Script, Folder.str(), Own);
  }

  std::string describe(const Value &Settings) {
    std::string Description;
    forEachString(Settings, [&](StringRef Key, const Text &Each) {
      Description += (Key + "=" + expand(Each).str() + "\n").str();
    });
    return Description;
  }

  void addVariables(const Value &Table, shell::Variables &Into) {
    forEachString(Table, [&](StringRef Name, const Text &Each) {
      Into[Name.str()] = expand(Each);
    });
  }

  /// Nothing if the `if` of a job or a step cannot be told.
  std::optional<bool> test(const Value &Holder) {
    const Value *Condition = Holder.find("if");
    if (!Condition)
      return true;
    Text Result = Condition->str().contains("${{")
                      ? expand(Condition->Spelling).trim()
                      : evaluate(Condition->Spelling);
    return Result.isKnown() ? std::optional(isTrue(Result)) : std::nullopt;
  }

  Text valueOf(const Text &Name) {
    auto [Context, Path] = Name.str().split('.');
    if (auto Found = Environment.find(Path);
        Context == "env" && Found != Environment.end())
      return Found->second;
    if (Name.str() == "runner.os" &&
        !StringRef(Runner).contains(Text::UnknownChar))
      return Text(isWindows()                           ? "Windows"
                  : StringRef(Runner).contains("macos") ? "macOS"
                                                        : "Linux");
    if (StringRef Label = StringRef(Runner).trim("=\n");
        Name.str() == "runner.arch" && (isHosted() || Label.ends_with("-arm")))
      return Text(isHosted() ? "X64" : "ARM64");
    Value Found = Entry;
    for (StringRef Key : llvm::split(Path, '.'))
      Found = Found[Key];
    bool IsTyped = Context == "matrix" && !Entry.Items->empty();
    if (IsTyped && Found.is(Kind::None))
      return {};
    return IsTyped && !Found.Items && !Found.str().contains("${{")
               ? Found.Spelling
               : Text::unknown(Name.origin());
  }

  Text evaluate(const Text &Expression) {
    return evaluateExpression(
        Expression, [&](const Text &Name, ArrayRef<Text> Given) {
          if (Given.empty())
            return valueOf(Name);
          if (Given.size() == 2 && (Given[0] + Given[1]).isKnown()) {
            StringRef Whole = Given[0].str(), Part = Given[1].str();
            if (Name.str() == "contains")
              return truth(Whole.contains_insensitive(Part));
            if (Name.str() == "startsWith")
              return truth(Whole.starts_with_insensitive(Part));
          }
          return Text::unknown(Name.origin());
        });
  }

  /// Replaces each `${{ ... }}`.
  Text expand(const Text &Typed) {
    Text Result;
    Text::Cutter Scissors(Typed);
    for (size_t At = 0;
         At < Typed.size() && Result.size() < shell::MaxValueSize;) {
      size_t Open = Typed.str().find("${{", At),
             Close = Typed.str().find("}}", Open);
      Result += Scissors.take(At, Close == StringRef::npos ? Close : Open);
      if (Close == StringRef::npos)
        break;
      Result += evaluate(Scissors.take(Open + 3, Close));
      At = Close + 2;
    }
    return Result;
  }

  const Value &Workflow, &Definition, &Entry;
  std::string Runner;
  shell::Variables Environment;
};

} // namespace

bool readGitHubJobs(const SourceFile &File, const Value &Root,
                    StartedBuilds &Into) {
  size_t Cost = 0;
  for (const Value &Name : Root["jobs"].elements()) {
    Value Definition = Root["jobs"][Name.str()];
    for (const Value &Entry : entriesOf(Definition["strategy"]["matrix"]))
      if (Cost < MaxWorkflowSteps)
        Cost += JobReader(Root, Definition,
                          Entry.Items ? Entry : Value::list({}, Kind::Dict))
                    .run(File, Into);
  }
  return Cost < MaxWorkflowSteps;
}

} // namespace cudalint::scripts
