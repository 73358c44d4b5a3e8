#include "HeaderFileSystem.h"
#include "cudalint/Core/EmbeddedFile.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace cudalint {

namespace path = llvm::sys::path;
namespace vfs = llvm::vfs;

ArrayRef<EmbeddedFile> sourceTables();

static constexpr llvm::StringLiteral MadeUpRoot = "/<cudalint>";
static constexpr llvm::StringLiteral FallbackMark = "/<nearest>/";

static std::string defineLine(StringRef Define) {
  auto [Name, Value] = Define.split('=');
  if (!Define.contains('='))
    Value = "1";
  // That is 1 in a directive, and no constant in code.
  if (Value.contains(Text::UnknownChar))
    Value = "1+__unknown_value";
  Value = Value.take_until([](char C) { return C == '\n'; }).rtrim('\\');
  return ("#define " + Name + " " + Value + "\n").str();
}

/// The directives that a cell of data/*.txt stands for.
static std::string directivesOf(StringRef Cell) {
  std::string Result;
  for (StringRef Item : llvm::split(Cell, ' ')) {
    if (Item.consume_front("@"))
      Result += llvm::formatv("#include \"{0}/{1}\"\n",
                              HeaderFileSystem::ToolkitFolder, Item);
    else if (!Item.empty())
      Result += defineLine(Item);
  }
  return Result;
}

static StringRef cplusplusMacro(StringRef Standard) {
  for (StringRef Value : {"201103L", "201402L", "202002L", "202302L"})
    if (Value.substr(2, 2) == Standard)
      return Value;
  return "201703L";
}

std::string predefinedText(const SourceFlags &Flags) {
  std::string Result =
      llvm::formatv("#define __CUDALINT_VERSION__ {0}\n"
                    "#define __CUDALINT_MAJOR__ {1}\n"
                    "#define __CUDALINT_MINOR__ {2}\n",
                    Flags.CudaVersion, Flags.CudaVersion / 1000,
                    Flags.CudaVersion % 1000 / 10);
  if (Flags.Lang != Language::C)
    Result +=
        ("#define __cplusplus " + cplusplusMacro(Flags.Standard) + "\n").str();
  StringRef Name = Flags.Lang == Language::C     ? "c"
                   : Flags.Lang == Language::Cxx ? "c++"
                                                 : "cuda";
  for (auto &Row : parseTable(findEmbedded(sourceTables(), "predefined.txt")))
    if (llvm::is_contained(llvm::split(Row[0], ' '), Name))
      Result += directivesOf(Row[1]);
  for (const std::string &Define : Flags.Defines)
    Result += defineLine(Define);
  for (const std::string &Header : Flags.ForcedIncludes)
    Result += "#include \"" + Header + "\"\n";
  return Result;
}

std::string HeaderFileSystem::fallbackFolder(StringRef Directory) {
  return (MadeUpRoot + Directory + FallbackMark.drop_back()).str();
}

HeaderFileSystem::HeaderFileSystem(FileStore &Files,
                                   ArrayRef<std::string> ProjectFiles)
    : Files(Files) {
  for (const std::string &Path : ProjectFiles)
    FilesByName[path::filename(Path).lower()].push_back(Path);
  for (auto &Row : parseTable(findEmbedded(sourceTables(), "headers.txt")))
    for (StringRef Header : llvm::split(Row[0], ' '))
      MadeUp[(ToolkitFolder + "/" + Header).str()] =
          "#pragma once\n" + directivesOf(Row[1]);
}

std::string HeaderFileSystem::addBuiltinFile(StringRef Name,
                                             std::string Contents) {
  std::string Path = (ToolkitFolder + "/" + Name).str();
  MadeUp[Path] = std::move(Contents);
  return Path;
}

/// A project may have its own `math.h`, or an old copy of CUB, without
/// `<math.h>` or `<cub/cub.cuh>` meaning that.
static bool isSystemHeader(StringRef Header) {
  static constexpr llvm::StringLiteral Names[] = {
      "assert",   "complex", "ctype",  "dirent",    "dlfcn",   "endian",
      "errno",    "error",   "fcntl",  "features",  "float",   "getopt",
      "inttypes", "io",      "limits", "link",      "locale",  "malloc",
      "math",     "memory",  "omp",    "mpi",       "process", "pthread",
      "regex",    "sched",   "search", "semaphore", "signal",  "stdarg",
      "stdbool",  "stddef",  "stdint", "stdio",     "stdlib",  "string",
      "strings",  "time",    "unistd", "windows"};
  for (StringRef Folder : {"sys/", "cub/", "thrust/", "cuda/std/"})
    if (Header.starts_with(Folder))
      return true;
  return !path::has_extension(Header) ||
         (Header.consume_back(".h") && llvm::is_contained(Names, Header));
}

static bool isListed(StringRef Kind, StringRef Name) {
  static const llvm::StringMap<SmallVector<StringRef, 0>> Table = [] {
    llvm::StringMap<SmallVector<StringRef, 0>> Rows;
    for (auto &Row : parseTable(findEmbedded(sourceTables(), "outside.txt")))
      llvm::append_range(Rows[Row[0]], llvm::split(Row[1], ' '));
    return Rows;
  }();
  return llvm::any_of(Table.at(Kind), [&](StringRef Entry) {
    return Entry.consume_back("*") ? Name.starts_with(Entry) : Name == Entry;
  });
}

bool isWellKnownHeader(StringRef Header) {
  return isSystemHeader(Header) || isListed("header", Header);
}

bool isForeignMacro(StringRef Macro) { return isListed("foreign", Macro); }

StringRef HeaderFileSystem::nearestFile(StringRef Directory,
                                        StringRef Header) const {
  auto Candidates = FilesByName.find(path::filename(Header).lower());
  if (Candidates == FilesByName.end() || isSystemHeader(Header))
    return {};
  std::string Ending = "/" + Header.str();
  // The first folder on the way up that has any such file must have only one.
  for (; !Directory.empty(); Directory = path::parent_path(Directory)) {
    SmallVector<StringRef> Found;
    for (StringRef Path : Candidates->second)
      if (Path.ends_with_insensitive(Ending) && isWithin(Directory, Path))
        Found.push_back(Path);
    if (!Found.empty())
      return Found.size() == 1 ? Found.front() : StringRef();
  }
  return {};
}

std::optional<StringRef> HeaderFileSystem::madeUpContents(StringRef Path) {
  if (auto Known = MadeUp.find(Path); Known != MadeUp.end())
    return Known->second;
  auto [Directory, Header] = Path.substr(MadeUpRoot.size()).split(FallbackMark);
  StringRef Nearest = nearestFile(Directory, Header);
  if (Nearest.empty())
    return std::nullopt;
  return MadeUp[Path] = ("#include \"" + Nearest + "\"\n").str();
}

HeaderFileSystem::Entry &HeaderFileSystem::entryAt(const Twine &Path) {
  llvm::SmallString<256> Buffer;
  Entry *&Known = Spelt[Path.toStringRef(Buffer)];
  if (Known)
    return *Known;
  std::string Normal = Path.str();
  // Projects from Windows write `#include "..\common\util.h"`.
  llvm::replace(Normal, '\\', '/');
  auto [Found, IsNew] = Entries.try_emplace(resolvePath("/", Normal));
  Entry &Made = *(Known = &Found->second);
  if (!IsNew)
    return Made;
  Made.Path = Found->first();
  if (isWithin(MadeUpRoot, Made.Path)) {
    Made.Bytes = madeUpContents(Made.Path);
    Made.IsFolder = !Made.Bytes && !path::has_extension(Made.Path);
    return Made;
  }
  Made.File = Files.isFile(Made.Path) ? Files.read(Made.Path) : nullptr;
  if (Made.File)
    Made.Bytes = Made.File->contents();
  Made.IsFolder = !Made.File && Files.isDirectory(Made.Path);
  return Made;
}

const HeaderFileSystem::Entry &HeaderFileSystem::attempt(const Twine &Path) {
  Entry &Found = entryAt(Path);
  if (!std::exchange(Found.IsTried, true))
    Tried.push_back(&Found);
  return Found;
}

const SourceFile *HeaderFileSystem::projectFile(StringRef Path) {
  return entryAt(Path).File;
}

void HeaderFileSystem::noteEdits() {
  for (auto &[Path, Known] : Entries)
    if (Known.File) {
      Known.File = Files.read(Path);
      Known.Bytes = Known.File->contents();
    }
}

uint64_t HeaderFileSystem::fingerprint(StringRef Path) {
  const Entry &Found = entryAt(Path);
  return Found.File    ? Found.File->fingerprint()
         : Found.Bytes ? llvm::xxh3_64bits(*Found.Bytes)
                       : Found.IsFolder;
}

std::vector<SourceInput> HeaderFileSystem::takeInputs() {
  std::vector<SourceInput> Inputs;
  for (Entry *Each : std::exchange(Tried, {})) {
    Each->IsTried = false;
    Inputs.push_back({Each->Path.str(), fingerprint(Each->Path)});
  }
  return Inputs;
}

llvm::ErrorOr<vfs::Status> HeaderFileSystem::status(const Twine &Path) {
  using llvm::sys::fs::file_type;
  const Entry &Found = attempt(Path);
  if (!Found.Bytes && !Found.IsFolder)
    return std::make_error_code(std::errc::no_such_file_or_directory);
  vfs::Status Result(Found.Path, {1, reinterpret_cast<uintptr_t>(&Found)}, {},
                     0, 0, Found.Bytes.value_or("").size(),
                     Found.Bytes ? file_type::regular_file
                                 : file_type::directory_file,
                     llvm::sys::fs::all_read);
  // So `__FILE__` is the same however a header was named.
  Result.ExposesExternalVFSPath = true;
  return Result;
}

namespace {

class OpenFile : public vfs::File {
public:
  OpenFile(vfs::Status Entry, StringRef Bytes)
      : Entry(std::move(Entry)), Bytes(Bytes) {}

  llvm::ErrorOr<vfs::Status> status() override { return Entry; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const Twine &Name, int64_t, bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(Bytes, Name.str());
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Entry;
  StringRef Bytes;
};

} // namespace

llvm::ErrorOr<std::unique_ptr<vfs::File>>
HeaderFileSystem::openFileForRead(const Twine &Path) {
  std::optional<StringRef> Bytes = attempt(Path).Bytes;
  if (!Bytes)
    return std::make_error_code(std::errc::no_such_file_or_directory);
  return std::make_unique<OpenFile>(*status(Path), *Bytes);
}

vfs::directory_iterator HeaderFileSystem::dir_begin(const Twine &,
                                                    std::error_code &Failure) {
  Failure = std::make_error_code(std::errc::operation_not_supported);
  return {};
}

} // namespace cudalint
