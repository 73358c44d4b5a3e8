#include "CudaMentions.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint {

static bool isWordChar(char C) { return llvm::isAlnum(C) || C == '_'; }

static bool startsLaunch(StringRef Code) {
  for (int Count = 0; Count < 3; ++Count, Code = Code.ltrim())
    if (!Code.consume_front("<"))
      return false;
  return true;
}

Mentions findMentions(const SourceFile &File) {
  Mentions Found;
  StringRef Rest = File.contents();
  auto NoteLine = [&] {
    Found.Lines.push_back(File.lineOf(Rest.data() - File.contents().data()));
  };
  while (!Rest.empty()) {
    size_t Length = 1;
    if (isWordChar(Rest[0])) {
      StringRef Word = Rest.take_front(
          llvm::find_if_not(Rest, [](char C) { return isWordChar(C); }) -
          Rest.begin());
      Length = Word.size();
      bool MayBeCuda = Word.starts_with("cu") || Word.starts_with("nv") ||
                       Word.starts_with("nccl");
      if (const CudaLibrary *Library =
              MayBeCuda ? libraryOfFunction(Word) : nullptr) {
        Found.Libraries |= 1U << Library->Index;
        NoteLine();
      } else if (Word == "include") {
        StringRef Name = Rest.drop_front(Length).ltrim(" \t").substr(1);
        Name = Name.substr(0, Name.find_first_of("\">\n"));
        Found.Includes.push_back(Name.substr(Name.find_last_of("/\\") + 1));
      }
    } else if (Rest[0] == '<' && startsLaunch(Rest)) {
      Found.HasLaunch = true;
      NoteLine();
    } else if (Rest.starts_with("//")) {
      Length = Rest.find('\n');
    } else if (Rest.starts_with("/*")) {
      // In a string such as "dir/*" it opens no comment.
      size_t Begin = Rest.data() - File.contents().data();
      if (File.contents()
                  .slice(File.lineStart(File.lineOf(Begin)), Begin)
                  .count('"') %
              2 ==
          0)
        Length = Rest.find("*/");
    }
    Rest = Rest.substr(Length);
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

std::vector<const SourceFile *>
MentionIndex::reachableFrom(const SourceFile &File) {
  llvm::SetVector<const SourceFile *, std::vector<const SourceFile *>> Reached;
  Reached.insert(&File);
  for (size_t At = 0; At < Reached.size(); ++At) {
    StringRef Folder = llvm::sys::path::parent_path(Reached[At]->path());
    for (StringRef Name : of(*Reached[At]).Includes) {
      auto Paths = PathsByName.find(Name);
      if (Paths == PathsByName.end())
        continue;
      // Of the many files called common.h, the one beside the includer is
      // meant.
      auto IsBeside = [&](StringRef Path) {
        return llvm::sys::path::parent_path(Path) == Folder;
      };
      bool HasOneBeside = llvm::any_of(Paths->second, IsBeside);
      for (StringRef Path : Paths->second)
        if (const SourceFile *Included =
                !HasOneBeside || IsBeside(Path) ? Files.read(Path) : nullptr)
          Reached.insert(Included);
    }
  }
  return Reached.takeVector();
}

} // namespace cudalint
