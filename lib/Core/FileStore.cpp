#include "cudalint/Core/FileStore.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

FileStore::FileStore(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk,
                     std::string Root)
    : Disk(std::move(Disk)), Root(std::move(Root)) {}

bool FileStore::isInProject(StringRef Path) const {
  return isWithin(Root, Path);
}

static Expected<std::string> readText(llvm::vfs::FileSystem &Disk,
                                      StringRef Path) {
  llvm::ErrorOr<llvm::vfs::Status> Status = Disk.status(Path);
  if (!Status)
    return llvm::errorCodeToError(Status.getError());
  if (!Status->isRegularFile())
    return llvm::createStringError("it is not a regular file");
  if (Status->getSize() > FileStore::MaxFileSize)
    return llvm::createStringError(
        "it is larger than " + Twine(FileStore::MaxFileSize >> 20) + " MiB");
  auto Buffer = Disk.getBufferForFile(Path);
  if (!Buffer)
    return llvm::errorCodeToError(Buffer.getError());
  StringRef Bytes = (*Buffer)->getBuffer();
  if (Bytes.starts_with("\xFF\xFE") || Bytes.starts_with("\xFE\xFF"))
    return llvm::createStringError("it is saved as UTF-16; save it as UTF-8");
  if (Bytes.take_front(1024).contains('\0'))
    return llvm::createStringError("it is not a text file");
  return Bytes.str();
}

const FileStore::Slot &FileStore::load(StringRef Path) {
  auto [It, IsNew] = Slots.try_emplace(Path);
  Slot &Result = It->second;
  if (!IsNew)
    return Result;
  if (!isInProject(Path))
    Result.Problem = "it lies outside the project";
  else if (Expected<std::string> Bytes = readText(*Disk, Path))
    Result.File = std::make_unique<SourceFile>(Path.str(), std::move(*Bytes));
  else
    Result.Problem = llvm::toString(Bytes.takeError());
  return Result;
}

const SourceFile *FileStore::read(StringRef Path) {
  return load(Path).File.get();
}

std::string FileStore::whyUnreadable(StringRef Path) {
  return load(Path).Problem;
}

void FileStore::overlay(StringRef Path, std::string Contents) {
  Slots[Path].File =
      std::make_unique<SourceFile>(Path.str(), std::move(Contents));
}

ArrayRef<DirectoryEntry> FileStore::list(StringRef Directory) {
  auto [Listing, IsNew] = Listings.try_emplace(Directory);
  std::vector<DirectoryEntry> &Entries = Listing->second;
  if (!IsNew || !isInProject(Directory))
    return Entries;
  using llvm::sys::fs::file_type;
  std::error_code Failure;
  for (llvm::vfs::directory_iterator It = Disk->dir_begin(Directory, Failure);
       !Failure && It != llvm::vfs::directory_iterator();
       It.increment(Failure)) {
    file_type Type = It->type();
    bool IsLink = Type == file_type::symlink_file;
    if (IsLink || Type == file_type::type_unknown) {
      llvm::ErrorOr<llvm::vfs::Status> Status = Disk->status(It->path());
      if (!Status)
        continue;
      Type = Status->getType();
    }
    Entries.push_back({path::filename(It->path()).str(),
                       Type == file_type::directory_file, IsLink});
  }
  std::ranges::sort(Entries, {}, &DirectoryEntry::Name);
  return Entries;
}

const DirectoryEntry *FileStore::entry(StringRef Path) {
  if (Path == Root)
    return &RootEntry;
  ArrayRef<DirectoryEntry> Siblings = list(path::parent_path(Path));
  StringRef Name = path::filename(Path);
  const DirectoryEntry *Found = llvm::partition_point(
      Siblings, [&](const DirectoryEntry &Entry) { return Entry.Name < Name; });
  return Found != Siblings.end() && Found->Name == Name ? Found : nullptr;
}

bool FileStore::isFile(StringRef Path) {
  const DirectoryEntry *Entry = entry(Path);
  return Entry && !Entry->IsDirectory;
}

bool FileStore::isDirectory(StringRef Path) {
  const DirectoryEntry *Entry = entry(Path);
  return Entry && Entry->IsDirectory;
}

std::vector<std::string> FileStore::glob(StringRef Pattern) {
  // The root's own name is no pattern, whatever characters it has.
  if (!isInProject(Pattern))
    return {};
  std::vector<std::string> Matches = {Root};
  for (StringRef Part : llvm::split(Pattern.substr(Root.size()), '/')) {
    if (Part.empty())
      continue;
    bool IsPattern = Part.find_first_of("*?[") != StringRef::npos;
    std::vector<std::string> Next;
    for (const std::string &Directory : Matches) {
      if (!IsPattern) {
        if (std::string Path = resolvePath(Directory, Part); exists(Path))
          Next.push_back(std::move(Path));
        continue;
      }
      for (const DirectoryEntry &Entry : list(Directory))
        if ((Entry.Name[0] != '.' || Part[0] == '.') &&
            matchesGlob(Part, Entry.Name))
          Next.push_back(resolvePath(Directory, Entry.Name));
    }
    Matches = std::move(Next);
  }
  return Matches;
}

} // namespace cudalint
