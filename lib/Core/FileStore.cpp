#include "cudalint/Core/FileStore.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace cudalint {

namespace path = llvm::sys::path;

/// Every file is kept in memory, so the large ones share a budget.
static constexpr uint64_t LargeFileSize = 1 << 20;
static constexpr uint64_t MaxBytesInLargeFiles = 512 << 20;
/// Links to folders can make loops, and so paths without end.
static constexpr unsigned MaxLinksInPath = 3;

namespace {
struct OpenFile {
  std::unique_ptr<llvm::vfs::File> Handle;
  uint64_t Size = 0;
};
} // namespace

/// Looks before it opens, because opening a pipe would wait.
static Expected<OpenFile> openIfReadable(llvm::vfs::FileSystem &Disk,
                                         StringRef Path) {
  llvm::ErrorOr<llvm::vfs::Status> Status = Disk.status(Path);
  if (!Status)
    return llvm::errorCodeToError(Status.getError());
  if (!Status->isRegularFile())
    return llvm::createStringError("it is not a regular file");
  if (Status->getSize() > FileStore::MaxFileSize)
    return llvm::createStringError(
        "it is larger than " + Twine(FileStore::MaxFileSize >> 20) + " MiB");
  auto Handle = Disk.openFileForRead(Path);
  if (!Handle)
    return llvm::errorCodeToError(Handle.getError());
  return OpenFile{std::move(*Handle), Status->getSize()};
}

/// Empty for a file that is fit to be linted.
static StringRef whyNotText(StringRef Text) {
  // UTF-32's little-endian mark has been decoded as that of UTF-16.
  if (Text.starts_with(StringRef("\xEF\xBB\xBF\0", 4)) ||
      Text.starts_with(StringRef("\0\0\xFE\xFF", 4)))
    return "it is saved as UTF-32; save it as UTF-8";
  if (Text.starts_with("\xFF\xFE") || Text.starts_with("\xFE\xFF"))
    return "it starts as UTF-16, but is damaged; save it as UTF-8";
  if (Text.take_front(1024).contains('\0'))
    return "it is not a text file, or is UTF-16 with no byte-order mark";
  if (!Text.rtrim().contains('\n') && Text.rtrim().contains('\r'))
    return "its lines end in CR alone; save it with LF or CRLF";
  return "";
}

static Expected<SourceFile> readText(const OpenFile &Open, StringRef Path) {
  // Not mapped, since a mapped file that shrinks would end the process.
  auto Buffer =
      Open.Handle->getBuffer(Path, Open.Size, /*RequiresNullTerminator=*/true,
                             /*IsVolatile=*/true);
  if (!Buffer)
    return llvm::errorCodeToError(Buffer.getError());
  SourceFile File(Path.str(), (*Buffer)->getBuffer().str());
  if (StringRef Problem = whyNotText(File.contents()); !Problem.empty())
    return llvm::createStringError(Problem);
  return File;
}

Expected<SourceFile> readTextFile(StringRef Path) {
  Expected<OpenFile> Open =
      openIfReadable(*llvm::vfs::getRealFileSystem(), Path);
  if (!Open)
    return Open.takeError();
  return readText(*Open, Path);
}

static std::string realPath(llvm::vfs::FileSystem &Disk, StringRef Path) {
  llvm::SmallString<256> Real;
  return (Disk.getRealPath(Path, Real) ? Path : Real.str()).str();
}

FileStore::FileStore(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk,
                     std::string Root)
    : Disk(std::move(Disk)), Root(std::move(Root)),
      RealRoot(realPath(*this->Disk, this->Root)) {}

bool FileStore::isInProject(StringRef Path) const {
  return isWithin(Root, Path);
}

std::string FileStore::inProject(StringRef RealPath) const {
  if (!isWithin(RealRoot, RealPath))
    return "";
  return Root == RealRoot ? RealPath.str()
                          : Root + RealPath.substr(RealRoot.size()).str();
}

Expected<std::shared_ptr<SourceFile>> FileStore::readFromDisk(StringRef Path) {
  if (!isInProject(Path))
    return llvm::createStringError("it lies outside the project");
  Expected<OpenFile> Open = openIfReadable(*Disk, Path);
  if (!Open)
    return Open.takeError();
  // An open file knows its real path, at no further cost.
  llvm::ErrorOr<std::string> Real = Open->Handle->getName();
  if (Real && *Real != Path) {
    std::string Target = inProject(realPath(*Disk, Path));
    if (Target.empty())
      return llvm::createStringError("a link leads it outside the project");
    if (Target != Path) {
      const Slot &Same = load(Target);
      if (!Same.File)
        return llvm::createStringError(Same.Problem);
      return Same.File;
    }
  }
  uint64_t Cost = Open->Size > LargeFileSize ? Open->Size : 0;
  if (BytesInLargeFiles + Cost > MaxBytesInLargeFiles)
    return llvm::createStringError(
        "the project has more than " + Twine(MaxBytesInLargeFiles >> 20) +
        " MiB in large files; exclude those that are data");
  Expected<SourceFile> File = readText(*Open, Path);
  if (!File)
    return File.takeError();
  BytesInLargeFiles += Cost;
  return std::make_shared<SourceFile>(std::move(*File));
}

FileStore::Slot &FileStore::ask(StringRef Path) {
  Slot &Result = Slots[Path];
  if (!std::exchange(Result.WasAskedFor, true))
    Asked.emplace_back(Path, false);
  return Result;
}

const FileStore::Slot &FileStore::load(StringRef Path) {
  Slot &Result = ask(Path);
  if (Result.isLoaded())
    return Result;
  // For links that turn into a loop while they are followed.
  Result.Problem = "it is being read";
  Result.Problem = llvm::toString(readFromDisk(Path).moveInto(Result.File));
  if (Stamps && !Result.Stamped && Result.File && Result.File->path() == Path)
    Stamps->note(Path, Result.File->fingerprint());
  return Result;
}

const SourceFile *FileStore::read(StringRef Path) {
  return load(Path).File.get();
}

std::string FileStore::whyUnreadable(StringRef Path) {
  return load(Path).Problem;
}

void FileStore::overlay(StringRef Path, std::string Contents) {
  Slots[Path].Stamped.reset();
  std::shared_ptr<SourceFile> &Own = Slots[Path].File;
  auto Old = std::exchange(
      Own, std::make_shared<SourceFile>(Path.str(), std::move(Contents)));
  if (!Old)
    return;
  Replaced[Old->fingerprint()] = Old;
  Own = Replaced.lookup_or(Own->fingerprint(), Own);
  // The links that lead to it.
  for (auto &[Name, Other] : Slots)
    if (Other.File == Old)
      Other.File = Own;
}

bool FileStore::mayList(StringRef Directory) {
  if (!isInProject(Directory))
    return false;
  if (std::error_code Failure = Disk->status(Directory).getError()) {
    if (Failure == std::errc::permission_denied)
      ListingProblems[Directory] = Failure.message();
    return false;
  }
  unsigned Links = 0;
  for (StringRef Above = Directory; Above.size() > Root.size();
       Above = path::parent_path(Above))
    if (const DirectoryEntry *Entry = entry(Above))
      Links += Entry->IsLink;
  return !Links || (Links <= MaxLinksInPath &&
                    !inProject(realPath(*Disk, Directory)).empty());
}

ArrayRef<DirectoryEntry> FileStore::list(StringRef Directory) {
  auto [Listing, IsNew] = Listings.try_emplace(Directory);
  std::vector<DirectoryEntry> &Entries = Listing->second;
  if (IsNew)
    Asked.emplace_back(Directory, true);
  if (!IsNew || !mayList(Directory))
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
  if (Failure)
    ListingProblems[Directory] = Failure.message();
  std::ranges::sort(Entries, {}, &DirectoryEntry::Name);
  return Entries;
}

std::string FileStore::whyUnlisted(StringRef Directory) {
  std::ignore = list(Directory);
  return ListingProblems.lookup(Directory);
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

uint64_t FileStore::fingerprint(StringRef Path) {
  Slot &Known = ask(Path);
  if (Stamps && !Known.isLoaded() && !Known.Stamped)
    Known.Stamped = Stamps->find(Path);
  if (Known.Stamped)
    return *Known.Stamped;
  return read(Path) ? Known.File->fingerprint()
                    : llvm::xxh3_64bits(Known.Problem) >> 1;
}

uint64_t FileStore::fingerprint(StringRef Path, bool IsListing) {
  if (!IsListing)
    return fingerprint(Path);
  std::string Names;
  for (const DirectoryEntry &Entry : list(Path))
    (Names += Entry.Name) += {'/', char(Entry.IsDirectory), char(Entry.IsLink)};
  return llvm::xxh3_64bits(Names);
}

std::vector<FileInput> FileStore::inputs(size_t Known) {
  std::vector<FileInput> Inputs;
  for (const auto &[Path, IsListing] : ArrayRef(Asked).drop_front(Known))
    Inputs.push_back({Path, IsListing, fingerprint(Path, IsListing)});
  return Inputs;
}

bool FileStore::isUnchanged(const FileInput &Input) {
  return fingerprint(Input.Path, Input.IsListing) == Input.Fingerprint;
}

} // namespace cudalint
