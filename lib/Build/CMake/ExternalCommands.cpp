// Commands that would run programs, and commands that are defined elsewhere.
// Nothing is run: their results are unknown.

#include "Commands.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Cuda/MachineNames.h"

namespace cudalint::cmake {

static bool isNvcc(const Text &Program) {
  return classifyCompiler(Program.str()) == Compiler::Nvcc;
}

/// Whether the command tries an architecture on nvcc that it does not take.
static bool triesRefusedArch(const List &Line, const Toolkit &Nvcc) {
  return !Line.empty() && isNvcc(Line[0]) &&
         !acceptsArchsIn(Nvcc, Text::join(Line, " ").str());
}

static void runExecuteProcess(Interpreter &CMake, const Call &C) {
  KeywordArguments Parts(
      C.Arguments,
      {"COMMAND", "WORKING_DIRECTORY", "RESULT_VARIABLE", "RESULTS_VARIABLE",
       "OUTPUT_VARIABLE", "ERROR_VARIABLE", "OUTPUT_QUIET", "ERROR_QUIET",
       "OUTPUT_STRIP_TRAILING_WHITESPACE", "ERROR_STRIP_TRAILING_WHITESPACE"});
  List Line = Parts.all("COMMAND");
  if (!Line.empty())
    CMake.Run.addProgram(OtherProgram::of(Line));
  Text Joined = Text::join(Line, " ");
  // What `nvcc --run` prints is the program's answer, not the toolkit's.
  bool AsksNvcc =
      containsAny(Joined.str(), {"nvcc", "ptxas"}) && !hasWord(Line, "--run");
  bool IsVersion = Line.size() == 2 && isNvcc(Line[0]) &&
                   isOneOf(Line[1].str(), {"--version", "-V"});
  uint8_t Traits = AsksNvcc ? Text::AboutToolkit : Text::None;
  if (!Line.empty() && containsAny(Line[0].str(), {"git", "uname", "date"}))
    Traits = Text::Unrelated;
  if (asksForGpu(Joined.str()) || hasWord(Line, "--run"))
    Traits = Text::AboutGpu;
  for (StringRef Keyword : {"RESULT_VARIABLE", "RESULTS_VARIABLE",
                            "ERROR_VARIABLE", "OUTPUT_VARIABLE"}) {
    if (!Parts.has(Keyword))
      continue;
    Text Result = Text::unknown(C.where(), Traits);
    if (IsVersion && Keyword == "OUTPUT_VARIABLE")
      Result = Text::derived(CMake.Run.toolkit().versionBanner(), C.where(),
                             Text::AboutToolkit);
    else if (IsVersion)
      Result = Text(Keyword == "ERROR_VARIABLE" ? "" : "0");
    else if (Keyword.starts_with("RESULT") &&
             triesRefusedArch(Line, CMake.Run.toolkit()))
      Result = Text::derived("1", C.where(), Text::AboutToolkit);
    CMake.assign(Parts.first(Keyword).str(), std::move(Result), C);
  }
}

/// Whether a check is for a header, a function or a field that the toolkit has
/// lost.
static bool asksForRemoved(Interpreter &CMake, const Call &C) {
  bool IsOfField = C.Name == "check_struct_has_member";
  if (C.Name.contains("_include_file") || C.Name == "check_library_exists")
    return CMake.Run.toolkitHas(C.word(0)) == false;
  return (IsOfField || C.Name.ends_with("_exists")) &&
         llvm::any_of(removedApisNamed(C.word(IsOfField)), [&](unsigned Index) {
           const RemovedApi &Row = removedApis()[Index];
           return !Row.IsOfTorch &&
                  CMake.Run.toolkit().versionMacro() >= Row.Since &&
                  (IsOfField ? Row.Type == RemovedApi::Kind::Field &&
                                   C.word(0).contains(Row.Scope)
                             : Row.Type == RemovedApi::Kind::Name &&
                                   Row.Scope.empty());
         });
}

/// The result of a trial, which says something of the toolkit if nvcc ran it.
static Text trialResult(Interpreter &CMake, const Call &C) {
  if (failsTrial(CMake.Run.toolkit(), Text::join(C.Arguments, " ").str()) ||
      asksForRemoved(CMake, C))
    return Text::derived("0", C.where(), Text::AboutToolkit);
  bool AsksNvcc = C.Name.contains("cuda") || C.word(0) == "CUDA";
  return Text::unknown(C.where(), AsksNvcc ? Text::AboutToolkit : Text::None);
}

static void runTry(Interpreter &CMake, const Call &C) {
  CMake.Vars.setCached(C.word(0), trialResult(CMake, C));
  if (C.Name == "try_run")
    CMake.Vars.setCached(C.word(1), trialResult(CMake, C));
  for (size_t At = 0; At < C.size(); ++At)
    if (C.word(At) == "RUN_OUTPUT_VARIABLE")
      CMake.assign(C.word(At + 1), Text::unknown(C.where(), Text::AboutGpu), C);
    else if (C.word(At).ends_with("_VARIABLE") || C.word(At) == "RETURN_VALUE")
      CMake.assign(C.word(At + 1), Text::unknown(C.where()), C);
}

/// The argument in which `check_symbol_exists` or the like leaves its answer.
static size_t resultOfCheck(const Call &C) {
  if (isOneOf(C.Name, {"check_source_compiles", "check_source_runs"}))
    return 2;
  if (C.Name == "check_struct_has_member")
    return 3;
  if (containsAny(C.Name, {"_source_", "_include_file", "_type_size", "_ipo_"}))
    return 1;
  return C.size() - 1;
}

static void addNvccCall(Interpreter &CMake, const Call &C,
                        const KeywordArguments &Parts, List Line) {
  // Without VERBATIM a shell splits the words again.
  Line = splitList(joinList(Line));
  if (!Parts.has("VERBATIM") && !joinList(Line).str().contains("$<"))
    Line = splitCommandLine(Text::join(Line, " "));
  auto Program = llvm::find_if(Line, isNvcc);
  if (Program == Line.end() && !Line.empty() && !hasWord(Line, "echo"))
    CMake.Run.addProgram(OtherProgram::of(Line));
  if (Program == Line.end())
    return;
  Directory &Home = *CMake.Here;
  NvccCall Nvcc{
      {Program + 1, Line.end()},
      {},
      C.where(),
      &Home,
      resolvePath(Home.Binary, Parts.first("WORKING_DIRECTORY").str())};
  for (const Text &Output : Parts.all("OUTPUT"))
    Nvcc.Outputs.push_back(resolvePath(Home.Binary, Output.str()));
  CMake.State.NvccCalls.push_back(std::move(Nvcc));
}

static void runCustomCommand(Interpreter &CMake, const Call &C) {
  if (C.Name == "add_custom_target")
    addTarget(CMake, C, TargetDefinition::Kind::Custom);
  KeywordArguments Parts(C.Arguments,
                         {"OUTPUT", "COMMAND", "DEPENDS", "MAIN_DEPENDENCY",
                          "IMPLICIT_DEPENDS", "BYPRODUCTS", "WORKING_DIRECTORY",
                          "COMMENT", "DEPFILE", "VERBATIM", "APPEND",
                          "USES_TERMINAL", "COMMAND_EXPAND_LISTS", "SOURCES"});
  for (ArrayRef<Text> Line : Parts.groups("COMMAND"))
    addNvccCall(CMake, C, Parts, Line);
}

void runUnknownCommand(Interpreter &CMake, const Call &C) {
  if (C.Name.starts_with("check_") && C.size() > 1)
    return CMake.Vars.setCached(C.word(resultOfCheck(C)),
                                trialResult(CMake, C));
  CMake.State.noteUnreadCode();
  noteArchsForUnreadCode(CMake, C.where());
  // It may also replace a keyword of its own.
  if (C.Name.contains("arch") &&
      (!CMake.Vars.find(ArchVariable) ||
       llvm::all_of(CMake.value(ArchVariable).str(), llvm::isUpper)))
    CMake.Vars.set(ArchVariable, Text::unknown(C.where()));

  bool AddsExecutable = C.Name.ends_with("add_executable");
  if ((AddsExecutable || C.Name.ends_with("add_library") ||
       C.Name.ends_with("add_module")) &&
      C.size() > 1 && !CMake.State.findTarget(C.word(0)))
    addTargetAs(CMake, AddsExecutable ? "add_executable" : "add_library", C,
                C.Arguments);
  for (const Text &Each : C.Arguments) {
    TargetDefinition *Subject = CMake.State.findTarget(Each.str());
    if (!Subject)
      continue;
    Subject->UnknownInput = C.where();
    if (containsAny(C.Name, {"arch", "cuda", "gpu"}))
      Subject->Own.append("COMPILE_OPTIONS", Text::unknown(C.where()));
  }
}

void addExternalCommands(CommandTable &Table) {
  Table["execute_process"] = runExecuteProcess;
  Table["try_compile"] = Table["try_run"] = Table["exec_program"] = runTry;
  Table["add_custom_command"] = Table["add_custom_target"] = runCustomCommand;
  Table["site_name"] = Table["processorcount"] =
      Table["test_big_endian"] = [](Interpreter &CMake, const Call &C) {
        CMake.assign(C.word(0), Text::unknown(C.where(), Text::Unrelated), C);
      };
  Table["cmake_host_system_information"] = [](Interpreter &CMake,
                                              const Call &C) {
    CMake.assign(C.word(1), Text::unknown(C.where(), Text::Unrelated), C);
  };
}

} // namespace cudalint::cmake
