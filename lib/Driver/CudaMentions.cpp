#include "CudaMentions.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Source/DirectiveText.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint {

static bool startsLaunch(StringRef Code) {
  for (int Count = 0; Count < 3; ++Count, Code = Code.ltrim())
    if (!Code.consume_front("<"))
      return false;
  return true;
}

/// The next place where a comment, a directive, a launch or the name of a CUDA
/// function may start. Two characters rule out nearly all without a branch.
static size_t nextOfInterest(StringRef Code, size_t From) {
  static constexpr auto Pairs = [] {
    std::array<std::array<uint8_t, 256>, 2> Table{};
    uint8_t Bit = 1;
    for (auto [First, Seconds] : {std::pair{'c', "u"},
                                  {'n', "vc"},
                                  {'/', "/*"},
                                  {'<', "< \t\r\n"},
                                  {'#', "di \t"}}) {
      Table[0][First] = Bit;
      for (const char *Second = Seconds; *Second; ++Second)
        Table[1][*Second] |= Bit;
      Bit <<= 1;
    }
    return Table;
  }();
  const uint8_t *Bytes = Code.bytes_begin();
  for (size_t At = From; At + 1 < Code.size(); ++At)
    if (Pairs[0][Bytes[At]] & Pairs[1][Bytes[At + 1]])
      return At;
  return StringRef::npos;
}

/// In a string such as "dir/*" no comment starts.
static bool isInString(StringRef Before) {
  return Before.substr(Before.rfind('\n') + 1).count('"') % 2;
}

Mentions findMentions(const SourceFile &File) {
  Mentions Found;
  size_t EndOfMacro = 0;
  StringRef Code = File.contents();
  for (size_t At = 0; (At = nextOfInterest(Code, At)) != StringRef::npos;) {
    StringRef Rest = Code.substr(At);
    size_t Length = 1;
    if (Rest.starts_with("//")) {
      Length = Rest.find('\n');
    } else if (Rest.starts_with("/*")) {
      Length = isInString(Code.take_front(At)) ? 1 : Rest.find("*/");
    } else if (Rest.consume_front("#")) {
      Rest = Rest.ltrim(" \t");
      // A macro that is one string may be what an `#include` names.
      bool IsMacro = Rest.consume_front("define");
      if (IsMacro) {
        EndOfMacro = At + continuedLine(Code.substr(At)).size();
        Rest = Rest.ltrim(" \t");
        Found.Macros.push_back(Rest.take_while(isNameChar));
        // A layer for another vendor defines CUDA's names, and calls none.
        Length = Found.Macros.back().end() - Code.begin() - At;
        Rest = Rest.drop_while(isNameChar).ltrim(" \t");
      }
      if (IsMacro ? Rest.starts_with("\"") : Rest.consume_front("include")) {
        StringRef Name = Rest.ltrim(" \t").substr(1);
        Name = Name.substr(0, Name.find_first_of("\">\n"));
        for (StringRef Start :
             {"cu", "nv", "npp", "nccl", "thrust/", "torch/", "ATen/", "TH"})
          Found.MayIncludeCuda |= Name.starts_with(Start);
        Found.Includes.push_back(Name.substr(Name.find_last_of("/\\") + 1));
      }
    } else if (startsLaunch(Rest)) {
      Found.HasLaunch = true;
      Found.Lines.push_back(File.lineOf(At));
    } else if (Rest[0] != '<' && (!At || !isNameChar(Code[At - 1]))) {
      if (const CudaLibrary *Library =
              libraryOfFunction(Rest.take_while(isNameChar))) {
        Found.Libraries |= 1U << Library->Index;
        Found.LibrariesInMacros |= uint32_t(At < EndOfMacro) << Library->Index;
        Found.Lines.push_back(File.lineOf(At));
      }
    }
    At += std::min(Length, Code.size() - At);
  }
  return Found;
}

MentionIndex::MentionIndex(FileStore &Files, ArrayRef<std::string> ProjectFiles)
    : Files(Files) {
  for (const std::string &Path : ProjectFiles)
    PathsByName[llvm::sys::path::filename(Path)].push_back(Path);
}

const Mentions &MentionIndex::of(const SourceFile &File) {
  auto [Entry, IsNew] = Known.try_emplace(&File);
  if (IsNew)
    Entry->second = findMentions(File);
  return Entry->second;
}

const std::vector<const SourceFile *> &
MentionIndex::includedBy(const SourceFile &File) {
  auto [Entry, IsNew] = Included.try_emplace(&File);
  if (!IsNew)
    return Entry->second;
  StringRef Folder = llvm::sys::path::parent_path(File.path());
  for (StringRef Name : of(File).Includes) {
    auto Paths = PathsByName.find(Name);
    if (Paths == PathsByName.end())
      continue;
    // Of the many files called common.h, the one beside the includer is meant.
    auto IsBeside = [&](StringRef Path) {
      return Path.drop_back(Name.size() + 1) == Folder;
    };
    bool HasOneBeside = llvm::any_of(Paths->second, IsBeside);
    for (StringRef Path : Paths->second)
      if (const SourceFile *Header =
              !HasOneBeside || IsBeside(Path) ? Files.read(Path) : nullptr)
        Entry->second.push_back(Header);
  }
  return Entry->second;
}

std::vector<const SourceFile *>
MentionIndex::reachableFromAny(ArrayRef<const SourceFile *> Roots) {
  llvm::SetVector<const SourceFile *, std::vector<const SourceFile *>> Reached;
  Reached.insert_range(Roots);
  for (size_t At = 0; At < Reached.size(); ++At)
    Reached.insert_range(includedBy(*Reached[At]));
  return Reached.takeVector();
}

} // namespace cudalint
