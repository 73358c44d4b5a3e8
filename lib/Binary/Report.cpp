#include "cudalint/Binary/Report.h"
#include "cudalint/Binary/Inspection.h"
#include "cudalint/Core/Table.h"
#include "cudalint/Core/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/WithColor.h"

namespace cudalint {

namespace json = llvm::json;
using Names = std::vector<std::string>;

static StringRef kindName(BinaryFile::Kind Type) {
  constexpr StringRef Kinds[] = {"executable", "shared library", "object",
                                 "archive", "fat binary"};
  return Kinds[llvm::to_underlying(Type)];
}

static StringRef kindName(GpuModule::Kind Type) {
  constexpr StringRef Kinds[] = {"whole", "relocatable", "device link"};
  return Kinds[llvm::to_underlying(Type)];
}

static Names imageNames(const GpuModule &Module, bool IsPtx) {
  std::vector<GpuCode> Images = Module.Images;
  llvm::sort(Images);
  Names Result;
  for (const GpuCode &Image : Images)
    if (Image.IsPtx == IsPtx)
      Result.push_back(Image.str());
  return Result;
}

static Names ltoNames(const GpuModule &Module) {
  Names Result;
  for (Arch Target : Module.LtoImages)
    Result.push_back("lto_" + Target.str());
  return Result;
}

static Names dotted(ArrayRef<Arch> Gpus) {
  Names Result;
  for (Arch Gpu : Gpus)
    Result.push_back(Gpu.dotted());
  return Result;
}

/// "a, b, c and 4 more".
static std::string abridge(Names Items, size_t Shown = 3) {
  if (size_t Total = Items.size(); Total > Shown + 1) {
    Items.resize(Shown);
    Items.push_back(std::to_string(Total - Shown) + " more");
  }
  return listOf(Items);
}

/// "scale" for `void scale<float>(float *)`.
static std::string kernelName(StringRef Symbol) {
  // With -rdc, a static kernel's symbol begins with the name of its module.
  size_t ModuleLength = 0;
  if (Symbol.consume_front("__nv_static_") &&
      !Symbol.consumeInteger(10, ModuleLength))
    Symbol = Symbol.substr(1).substr(ModuleLength).substr(1);
  std::string Mangled = Symbol.str();
  // The demangler recurses once for each level of a name.
  constexpr size_t MaxLength = 1024;
  llvm::ItaniumPartialDemangler Demangler;
  if (Mangled.size() > MaxLength ||
      Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction())
    return Mangled.substr(0, MaxLength);
  std::unique_ptr<char, decltype(&free)> Name(
      Demangler.getFunctionBaseName(nullptr, nullptr), free);
  return Name ? Name.get() : Mangled;
}

static std::string describeKernels(const GpuModule &Module) {
  Names Kernels;
  llvm::append_range(Kernels, llvm::map_range(Module.Kernels, kernelName));
  llvm::sort(Kernels);
  Kernels.erase(llvm::unique(Kernels), Kernels.end());
  return abridge(std::move(Kernels), /*Shown=*/2);
}

/// Where a module comes from, as far as the file tells.
static std::string originOf(const GpuModule &Module) {
  if (!Module.Member.empty())
    return Module.Member;
  return Module.Type == GpuModule::Kind::Linked ? "the device link"
                                                : Module.Source;
}

/// "module 2 (old.cu) holds only sm_75", for modules that fare alike.
static std::string describeModules(const BinaryFile &File,
                                   ArrayRef<size_t> Indices) {
  Names Titles, Images;
  for (size_t Index : Indices) {
    const GpuModule &Module = File.Modules[Index];
    std::string Origin = originOf(Module);
    if (Origin.empty() && !Module.Kernels.empty())
      Origin = "with " + kernelName(Module.Kernels.front());
    Titles.push_back(std::to_string(Index + 1) +
                     (Origin.empty() ? "" : " (" + Origin + ")"));
    for (const std::string &Image : llvm::concat<const std::string>(
             imageNames(Module, false), imageNames(Module, true),
             ltoNames(Module)))
      if (!llvm::is_contained(Images, Image))
        Images.push_back(Image);
  }
  bool IsOne = Indices.size() == 1;
  return llvm::formatv("{0} {1} {2} only {3}", IsOne ? "module" : "modules",
                       abridge(Titles, /*Shown=*/5), IsOne ? "holds" : "hold",
                       listOf(Images));
}

static std::string describeFailure(const BinaryFile &File,
                                   ArrayRef<size_t> Indices,
                                   ArrayRef<Arch> Gpus) {
  // The driver has other words for a device link that it cannot redo.
  bool IsRelocatable =
      File.Modules[Indices.front()].Type == GpuModule::Kind::Relocatable;
  return llvm::formatv(
      "{0}, so launches fail on {1} with {2}", describeModules(File, Indices),
      abridge(dotted(Gpus)),
      IsRelocatable
          ? "\"named symbol not found\" or \"device kernel image is invalid\""
          : "\"no kernel image is available\"");
}

static std::vector<Arch> gpusWith(const BinaryFile &File, Coverage Result,
                                  ArrayRef<Arch> Gpus = knownArchs()) {
  std::vector<Arch> Found;
  for (Arch Gpu : Gpus)
    if (judgeGpu(File, Gpu).Result == Result)
      Found.push_back(Gpu);
  return Found;
}

static constexpr llvm::StringLiteral RebuildAdvice =
    "delete the old objects (`make clean`) and build again";

static void checkRequiredGpus(InspectedFile &File, ArrayRef<Arch> Gpus) {
  for (Arch Gpu : Gpus)
    if (GpuVerdict Verdict = judgeGpu(File.Contents, Gpu);
        !Verdict.Blockers.empty())
      File.Errors.push_back(
          llvm::formatv("{0}; add sm_{1} to the flags, or if it is there, {2}",
                        describeFailure(File.Contents, Verdict.Blockers, Gpu),
                        Gpu.str(), RebuildAdvice));
}

static void checkModulesAgree(InspectedFile &File) {
  bool RunsNowhere =
      gpusWith(File.Contents, Coverage::None).size() == knownArchs().size();
  for (const StaleModules &Stale : findStaleModules(File.Contents))
    (RunsNowhere ? File.Errors : File.Warnings)
        .push_back(llvm::formatv(
            "{0}, although other modules run there; if you changed the flags, "
            "{1}",
            describeFailure(File.Contents, Stale.Indices, Stale.LostGpus),
            RebuildAdvice));
}

static void checkDriver(InspectedFile &File) {
  auto [Symbols, Strings] = findUnreachableDriverFunctions(File.Contents);
  if (!Symbols.empty())
    File.Errors.push_back(
        llvm::formatv("it needs {0} but does not link the CUDA driver, so "
                      "loading it fails with \"undefined symbol\"; link -lcuda",
                      abridge(Symbols)));
  if (!Strings.empty())
    File.Errors.push_back(llvm::formatv(
        "it names {0} for dlsym but neither links nor opens the CUDA driver, "
        "so dlsym finds nothing; link -Wl,--no-as-needed -lcuda, or "
        "dlopen(\"libcuda.so.1\")",
        abridge(Strings)));
}

InspectedFile inspect(StringRef Path, BinaryFile Contents,
                      ArrayRef<Arch> RequiredGpus) {
  InspectedFile File{Path.str(), std::move(Contents)};
  if (RequiredGpus.empty())
    checkModulesAgree(File);
  checkRequiredGpus(File, RequiredGpus);
  checkDriver(File);
  return File;
}

static bool hasDeviceCode(const BinaryFile &File) {
  return llvm::any_of(File.Modules, std::mem_fn(&GpuModule::HasDeviceCode));
}

static bool runsOnLaterGpus(const BinaryFile &File) {
  Arch Later{(knownArchs().back().major() + 1) * 10};
  return judgeGpu(File, Later).Result != Coverage::None;
}

static void printModules(const BinaryFile &File, raw_ostream &OS) {
  auto Cell = [](const std::string &Value) {
    return Value.empty() ? "-" : Value;
  };
  Table Rows({"module", "from", "machine code", "PTX", "kernels"});
  for (auto [Index, Module] : llvm::enumerate(File.Modules)) {
    std::string Origin = Cell(originOf(Module));
    if (Module.Type == GpuModule::Kind::Relocatable)
      Origin += " (-rdc)";
    Names Portable = imageNames(Module, /*IsPtx=*/true);
    llvm::append_range(Portable, ltoNames(Module));
    Rows.addRow({std::to_string(Index + 1), Origin,
                 Cell(llvm::join(imageNames(Module, /*IsPtx=*/false), " ")),
                 Cell(llvm::join(Portable, " ")),
                 Module.HasDeviceCode ? Cell(describeKernels(Module))
                                      : "(no device code: does not count)"});
  }
  Rows.print(OS, /*Indent=*/2);
}

static void printGpus(const BinaryFile &File, ArrayRef<Arch> RequiredGpus,
                      raw_ostream &OS) {
  ArrayRef<Arch> Gpus = RequiredGpus.empty() ? knownArchs() : RequiredGpus;
  Names Native = dotted(gpusWith(File, Coverage::Native, Gpus));
  Names Jit = dotted(gpusWith(File, Coverage::ThroughPtx, Gpus));
  if (RequiredGpus.empty() && runsOnLaterGpus(File))
    Jit.emplace_back("later GPUs");
  if (!Native.empty())
    OS << "  All of it runs on " << listOf(Native) << ".\n";
  if (!Jit.empty())
    OS << "  Through PTX, all of it runs on " << listOf(Jit) << ".\n";
  if (Native.empty() && Jit.empty() && RequiredGpus.empty())
    OS << "  No GPU can run all of it.\n";
}

static void printFile(const InspectedFile &File, ArrayRef<Arch> RequiredGpus,
                      raw_ostream &OS) {
  const BinaryFile &Contents = File.Contents;
  std::string Path = toPrintable(File.Path);
  OS << Path << ": " << kindName(Contents.Type) << " with "
     << (Contents.Modules.empty()
             ? "no GPU code"
             : countOf(Contents.Modules.size(), "GPU module"))
     << '\n';
  if (!Contents.Modules.empty())
    printModules(Contents, OS);
  if (hasDeviceCode(Contents))
    printGpus(Contents, RequiredGpus, OS);
  for (const std::string &Message : File.Errors)
    llvm::WithColor::error(OS, Path) << toPrintable(Message) << '\n';
  for (const std::string &Message : File.Warnings)
    llvm::WithColor::warning(OS, Path) << toPrintable(Message) << '\n';
}

void printInspectionText(ArrayRef<InspectedFile> Files,
                         ArrayRef<Arch> RequiredGpus, raw_ostream &OS) {
  llvm::interleave(
      Files,
      [&](const InspectedFile &File) { printFile(File, RequiredGpus, OS); },
      [&] { OS << '\n'; });
}

static json::Array validStrings(ArrayRef<std::string> Strings) {
  return json::Array(llvm::map_range(Strings, toValidUtf8));
}

static void writeModule(json::OStream &Json, const GpuModule &Module) {
  Json.attribute("kind", kindName(Module.Type));
  Json.attribute("member", toValidUtf8(Module.Member));
  Json.attribute("source", toValidUtf8(Module.Source));
  Json.attribute("machine_code", imageNames(Module, /*IsPtx=*/false));
  Json.attribute("ptx", imageNames(Module, /*IsPtx=*/true));
  Json.attribute("lto", ltoNames(Module));
  Json.attribute("has_device_code", Module.HasDeviceCode);
  Json.attribute("kernels", validStrings(Module.Kernels));
}

static void writeFile(json::OStream &Json, const InspectedFile &File,
                      ArrayRef<Arch> Gpus) {
  const BinaryFile &Contents = File.Contents;
  if (!hasDeviceCode(Contents))
    Gpus = {};
  Json.attribute("path", toValidUtf8(File.Path));
  Json.attribute("kind", kindName(Contents.Type));
  Json.attributeArray("modules", [&] {
    for (const GpuModule &Module : Contents.Modules)
      Json.object([&] { writeModule(Json, Module); });
  });
  Json.attribute("runs", dotted(gpusWith(Contents, Coverage::Native, Gpus)));
  Json.attribute("runs_jit",
                 dotted(gpusWith(Contents, Coverage::ThroughPtx, Gpus)));
  Json.attribute("errors", validStrings(File.Errors));
  Json.attribute("warnings", validStrings(File.Warnings));
}

void printInspectionJson(ArrayRef<InspectedFile> Files,
                         ArrayRef<Arch> RequiredGpus, raw_ostream &OS) {
  ArrayRef<Arch> Gpus = RequiredGpus.empty() ? knownArchs() : RequiredGpus;
  json::OStream Json(OS, /*IndentSize=*/2);
  Json.object([&] {
    Json.attribute("version", 1);
    Json.attributeArray("files", [&] {
      for (const InspectedFile &File : Files)
        Json.object([&] { writeFile(Json, File, Gpus); });
    });
  });
  OS << '\n';
}

} // namespace cudalint
