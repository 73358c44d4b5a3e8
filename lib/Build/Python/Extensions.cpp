// The compiles and the link that setuptools or PyTorch runs for an extension.

#include "../DeclaredTarget.h"
#include "Setup.h"
#include "cudalint/Core/Paths.h"

namespace cudalint::python {

using Kind = Value::Kind;

/// The keys under which an extension's object keeps how it was made.
static constexpr StringRef CallKey = "(call)", SourceKey = "(inline)",
                           PlainKey = "(plain)", JitKey = "(jit)";

static Value field(const Value &Object, StringRef Name) {
  if (const Value *Found = Object.find(Name))
    return *Found;
  // An unknown `**` may hold any argument.
  return llvm::all_of(Object.elements(), std::mem_fn(&Value::isKnown))
             ? Value::none()
             : Value();
}

static void addWords(const Value &Items, StringRef Prefix,
                     std::vector<Text> &Into) {
  if (Items.is(Kind::None))
    return;
  // They pass through a shell, so one item may be several words.
  for (const Value &Item :
       Items.is(Kind::String) ? Values{Items} : Items.elements())
    for (auto [Index, Word] : llvm::enumerate(Item.Spelling.words()))
      // PyTorch quotes nvcc's flags, and nvcc takes a blank after a comma.
      if (Index && Into.back().str().ends_with(","))
        Into.back() += Word;
      else
        Into.push_back(Text(Prefix) + Word);
}

/// `load` has its own names for the arguments of `CUDAExtension`.
static void renameJitArguments(const Call &Given) {
  const Value &Named = Given.Named;
  Named.store(
      Value::string("extra_compile_args"),
      Value::list({Value::string("cxx"), field(Named, "extra_cflags"),
                   Value::string("nvcc"), field(Named, "extra_cuda_cflags")},
                  Kind::Dict));
  Named.store(Value::string("extra_link_args"), field(Named, "extra_ldflags"));
  Named.store(Value::string("include_dirs"),
              field(Named, "extra_include_paths"));
}

std::optional<Value> Setup::callBuilder(StringRef Function, const Call &Given) {
  bool IsTorch = Function.consume_front("torch.utils.cpp_extension.");
  bool IsJit = IsTorch && (Function == "load" || Function == "load_inline");
  bool IsPlain = !IsTorch && (Function.ends_with(".Extension") ||
                              Function.ends_with(".Pybind11Extension"));
  // The builder gives a `.cu` file to nvcc, whichever function has listed it.
  bool HasCuda =
      Function == "CUDAExtension" ||
      (Function == "CppExtension" &&
       llvm::any_of(Given.at(1, "sources").elements(), [](const Value &Each) {
         return Each.str().ends_with(".cu");
       }));
  if (!IsJit && !IsPlain && !HasCuda)
    return std::nullopt;
  const Value &Extension = Given.Named;
  Extension.store(PlainKey, Value::boolean(IsPlain));
  Extension.store(JitKey, Value::boolean(IsJit));
  if (Given.Positional.size() > 2 && Function != "load_inline")
    Extension.store(Value(), Value());
  Extension.store(Value::string("name"), Given.at(0, "name"));
  if (Function == "load_inline")
    Extension.store(Value::string(SourceKey), Given.at(2, "cuda_sources"));
  else
    Extension.store(Value::string("sources"), Given.at(1, "sources"));
  Extension.store(Value::string(CallKey), Value::unknown(Given.Where));
  if (IsJit) {
    renameJitArguments(Given);
    addExtension(Extension);
    return Value();
  }
  // The script may go on to change these.
  for (StringRef List : {"libraries", "extra_link_args", "include_dirs"})
    if (field(Extension, List).is(Kind::None))
      Extension.store(Value::string(List), Value::list({}));
  return Extensions.emplace_back(Extension);
}

/// Whether the flags name each architecture of the list, so that none is lost.
static bool isRepeatedIn(const Text &List, ArrayRef<Text> Flags) {
  return llvm::all_of(readTorchList(List), [&](const ArchFlag &Listed) {
    std::optional<Arch> Wanted =
        Listed.isLiteral() ? Listed.Names.front().Value : std::nullopt;
    return Wanted && llvm::any_of(Flags, [&](const Text &Flag) {
             return Flag.str().contains("_" + Wanted->str());
           });
  });
}

void Setup::addTorchArchs(ArrayRef<Text> Flags, Compile &Step) {
  std::optional<Value> List = getenv(Value::string(ArchVariable), Step.Where);
  // PyTorch adds nothing if any flag so much as mentions the word.
  const auto *Own = llvm::find_if(
      Flags, [](const Text &Flag) { return Flag.str().contains("arch"); });
  if (Own != Flags.end()) {
    if (List && List->isKnown() && Environment.contains(ArchVariable) &&
        !isRepeatedIn(List->Spelling, Flags))
      Run.observe({Sighting::Kind::UnreadTorchList, List->Spelling.origin(),
                   Own->origin()});
    return;
  }
  std::vector<ArchFlag> &Archs = Step.Archs.Flags;
  if (List)
    llvm::append_range(Archs, readTorchList(List->Spelling));
  if (Archs.empty())
    Archs.push_back(
        ArchFlag::fromTorchElement(Text::derived("native", Step.Where)));
}

static void addFlags(const Value &Extension, DeclaredTarget &Into) {
  Value Extra = field(Extension, "extra_compile_args");
  bool IsPlain = Extension[PlainKey].isTrue();
  if (Extra.is(Kind::Dict)) {
    addWords(field(Extra, "nvcc"), "", Into.CudaFlags);
    for (StringRef Host : {"cxx", "gcc", "g++"})
      addWords(Host == "cxx" ? field(Extra, Host) : Extra[Host], "",
               Into.HostFlags);
  } else {
    addWords(Extra, "", Into.CudaFlags);
    Into.HostFlags = Into.CudaFlags;
  }
  // Only the project's own code knows which flags it gives to nvcc.
  if (IsPlain)
    Into.CudaFlags.push_back(Text::unknown(Into.Where));
}

static std::vector<Text> preprocessorFlags(const Value &Extension) {
  std::vector<Text> Flags;
  addWords(field(Extension, "include_dirs"), "-I", Flags);
  if (Value Macros = field(Extension, "define_macros"); !Macros.is(Kind::None))
    for (const Value &Macro : Macros.elements()) {
      Values Pair = Macro.elements();
      if (Pair.size() == 2 && !Pair[1].is(Kind::None))
        Pair[0].Spelling += Text("=") + Pair[1].Spelling;
      if (!Pair.empty())
        Flags.push_back(Text("-D") + Pair[0].Spelling);
    }
  return Flags;
}

/// What a hook hands to the compiler in place of an extension's flags.
void Setup::addHookFlags(const Call &Given) {
  for (const Value &Argument : llvm::concat<const Value>(
           Given.Positional, std::as_const(*Given.Named.Items))) {
    DeclaredTarget Declared{Text("nvcc"), Target::Kind::Objects, Given.Where};
    if (Argument.is(Kind::List))
      addWords(Argument, "", Declared.CudaFlags);
    Declared.RunsNvcc = true;
    if (!parseCompilerArguments(Compiler::Nvcc, Declared.CudaFlags)
             .Archs.Flags.empty())
      Declared.addTo(Targets, Files).Compiles.front().Archs.MayHaveMore = true;
  }
}

bool Setup::usesNinja() const {
  return !containsAny(File.contents(), {"use_ninja", "USE_NINJA"});
}

/// ninja compiles in the build folder.
static void noteRelativeIncludes(ArrayRef<Text> Flags, Compile &Step) {
  for (const Text &Flag : Flags)
    if (StringRef Folder = Flag.str(); Folder.consume_front("-I") &&
                                       Flag.isKnown() && !Folder.empty() &&
                                       !Folder.starts_with("/"))
      Step.Fragile.push_back({FragileWord::Kind::RelativeInclude,
                              Flag.slice(0, 2), Flag.slice(Folder)});
}

void Setup::addExtension(const Value &Extension) {
  Value Name = field(Extension, "name");
  DeclaredTarget Declared{Name.isKnown() ? Name.Spelling : Text("extension"),
                          Target::Kind::SharedLibrary,
                          field(Extension, CallKey).Spelling.origin(),
                          directory().str()};
  if (!Declared.Where)
    return;
  bool IsPlain = Extension[PlainKey].isTrue();
  addWords(field(Extension, "sources"), "", Declared.Sources);
  auto HasSources = [&](StringRef Folder) {
    return llvm::all_of(Declared.Sources, [&](const Text &Source) {
      return Files.isFile(resolvePath(Folder, Source.str()));
    });
  };
  // A module's paths are relative to where the program that imports it runs.
  StringRef Home = directory();
  while (Extension[JitKey].isTrue() && Files.isInProject(Home) &&
         !HasSources(Home))
    Home = llvm::sys::path::parent_path(Home);
  bool KnowsSources = Files.isInProject(Home) && HasSources(Home);
  if (KnowsSources)
    Declared.Directory = Home;
  addFlags(Extension, Declared);
  std::vector<Text> OwnFlags = Declared.CudaFlags;
  Declared.addCommonFlags("", preprocessorFlags(Extension));
  Declared.RunsNvcc =
      IsPlain ? Extension["extra_compile_args"].find("nvcc") != nullptr
              : !field(Extension, SourceKey).is(Kind::None);
  Target &Output = Declared.addTo(Targets, Files);
  for (Compile &Step : Output.Compiles) {
    Step.IsByTorch = !IsPlain;
    if (!IsPlain && !Extension[JitKey].isTrue() && !HooksChangeFlags &&
        usesNinja())
      noteRelativeIncludes(Step.Lang == Language::Cuda ? Declared.CudaFlags
                                                       : Declared.HostFlags,
                           Step);
    Step.Archs.MayHaveMore |= HooksChangeFlags;
    if (Step.Lang == Language::Cuda && !IsPlain)
      addTorchArchs(OwnFlags, Step);
  }
  if (IsPlain)
    return;

  std::vector<Text> LinkWords;
  addWords(field(Extension, "libraries"), "-l", LinkWords);
  addWords(field(Extension, "extra_link_args"), "", LinkWords);
  addWords(field(Extension, "runtime_library_dirs"), "-Wl,-rpath,", LinkWords);
  CompilerArguments Link = parseCompilerArguments(Compiler::Host, LinkWords);
  Output.Libraries = std::move(Link.Libraries);
  Output.RuntimePaths = std::move(Link.RuntimePaths);
  Output.LinksRuntime = true;
  Output.HasUnknownInputs = !KnowsSources || Link.HasUnknownWords ||
                            !Link.Inputs.empty() || HooksChangeLinks ||
                            !field(Extension, "extra_objects").is(Kind::None);
  Output.UnknownInput = Link.UnknownWord;
  Output.LacksDeviceLink = !Output.HasUnknownInputs && !HooksChangeFlags &&
                           !Extension[JitKey].isTrue() &&
                           field(Extension, "dlink").is(Kind::None) &&
                           field(Extension, "dlink_libraries").is(Kind::None) &&
                           !Extension["extra_compile_args"].find("nvcc_dlink");
}

} // namespace cudalint::python
