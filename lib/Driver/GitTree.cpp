#include "GitTree.h"
#include "CommitFileSystem.h"
#include "Selection.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Programs.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace cudalint {

using llvm::MemoryBuffer;

/// A larger file that is neither a source nor a build file is taken for data.
static constexpr uint64_t MaxOtherFileSize = 1 << 20;

namespace {

struct Blob {
  StringRef Id;
  StringRef Path;
  uint64_t Size = 0;
  bool IsLink = false;
};

/// One of git's standard streams.
struct Stream {
  llvm::SmallString<128> Path;
  llvm::FileRemover Remover;

  std::error_code create(StringRef Contents) {
    int Descriptor = -1;
    if (std::error_code Failure = llvm::sys::fs::createTemporaryFile(
            "cudalint", "git", Descriptor, Path))
      return Failure;
    Remover.setFile(Path);
    llvm::raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
    (Out << Contents).flush();
    std::error_code Failure = Out.error();
    Out.clear_error();
    return Failure;
  }

  std::string read() const {
    auto Buffer = MemoryBuffer::getFile(Path);
    return Buffer ? (*Buffer)->getBuffer().str() : "";
  }
};

} // namespace

/// An error holds the first line of git's own, which may be empty.
static Expected<std::string>
runGit(StringRef Checkout, ArrayRef<StringRef> Words, StringRef Input = {}) {
  std::optional<std::string> Program = findOnPath("git");
  if (!Program)
    return llvm::createStringError("git is not on PATH");
  Stream In, Out, Errors;
  for (std::error_code Failure :
       {In.create(Input), Out.create(""), Errors.create("")})
    if (Failure)
      return llvm::createStringError("a temporary file: " + Failure.message());
  std::vector<StringRef> Command = {
      "git", "--no-pager", "-C", Checkout, "-c", "core.fsmonitor=false"};
  llvm::append_range(Command, Words);
  // A partial clone would fetch what it lacks, through a program of its choice.
  std::vector<std::string> Offline = {"GIT_NO_LAZY_FETCH=1",
                                      "GIT_ALLOW_PROTOCOL="};
  if (llvm::sys::ExecuteAndWait(
          *Program, Command, environmentWith(Offline),
          {In.Path.str(), Out.Path.str(), Errors.Path.str()}))
    return llvm::createStringError(StringRef(Errors.read()).split('\n').first);
  return Out.read();
}

/// Reads the entries of `ls-tree -l -z`: "MODE TYPE ID SIZE<tab>PATH".
static std::vector<Blob> parseListing(StringRef Listing) {
  std::vector<Blob> Blobs;
  for (StringRef Entry : llvm::split(Listing, '\0')) {
    auto [Head, Path] = Entry.split('\t');
    SmallVector<StringRef> Fields;
    llvm::SplitString(Head, Fields);
    // Everything here is tracked, whatever a .gitignore says.
    if (Fields.size() != 4 || Fields[1] != "blob" ||
        llvm::sys::path::filename(Path) == ".gitignore")
      continue;
    Blob Each{Fields[2], Path, 0, Fields[0] == "120000"};
    if (!llvm::to_integer(Fields[3], Each.Size) ||
        Each.Size <=
            (isLintable(Path) ? FileStore::MaxFileSize : MaxOtherFileSize))
      Blobs.push_back(Each);
  }
  return Blobs;
}

static Error addBlobs(StringRef Checkout, ArrayRef<Blob> Blobs,
                      CommitFileSystem &Files) {
  std::string Ids;
  for (const Blob &Each : Blobs)
    Ids += Each.Id.str() + "\n";
  Expected<std::string> Batch = runGit(Checkout, {"cat-file", "--batch"}, Ids);
  if (!Batch)
    return Batch.takeError();
  StringRef Rest = *Batch;
  for (const Blob &Each : Blobs) {
    auto [Header, Body] = Rest.split('\n');
    if (Header.ends_with(" missing"))
      return llvm::createStringError("this clone lacks the old " + Each.Path);
    StringRef Bytes = Body.take_front(Each.Size);
    Rest = Body.substr(Each.Size + 1);
    std::string Path = resolvePath(Checkout, Each.Path);
    if (Each.IsLink)
      Files.addLink(Path,
                    resolvePath(llvm::sys::path::parent_path(Path), Bytes));
    else
      Files.addFile(Path, 0, MemoryBuffer::getMemBufferCopy(Bytes));
  }
  return Error::success();
}

static Error unreadable(Error Reason) {
  return llvm::createStringError("the old files cannot be read (" +
                                 llvm::toString(std::move(Reason)) +
                                 "); a partial clone must fetch them first");
}

Expected<llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>>
readMergeBase(StringRef Checkout, StringRef Ref) {
  Expected<std::string> Base =
      runGit(Checkout, {"merge-base", "--end-of-options", Ref, "HEAD"});
  if (!Base) {
    std::string Reason = llvm::toString(Base.takeError());
    return llvm::createStringError(
        "found no commit that '" + Ref + "' and HEAD share" +
        (Reason.empty() ? "" : " (" + Reason + ")") +
        "; a shallow clone needs `git fetch --unshallow`");
  }
  Expected<std::string> Listing =
      runGit(Checkout, {"ls-tree", "-r", "-l", "-z", StringRef(*Base).trim()});
  if (!Listing)
    return unreadable(Listing.takeError());
  auto Files = llvm::makeIntrusiveRefCnt<CommitFileSystem>();
  if (Error Failure = addBlobs(Checkout, parseListing(*Listing), *Files))
    return unreadable(std::move(Failure));
  return Files;
}

} // namespace cudalint
