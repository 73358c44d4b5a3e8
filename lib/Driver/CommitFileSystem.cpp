#include "CommitFileSystem.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace vfs = llvm::vfs;

namespace {

/// A listing in which the links' stand-ins are marked as links.
class Listing : public vfs::detail::DirIterImpl {
public:
  Listing(vfs::directory_iterator Plain,
          const llvm::StringMap<std::string> &Links)
      : Plain(std::move(Plain)), Links(Links) {
    show();
  }

  std::error_code increment() override {
    std::error_code Failure;
    Plain.increment(Failure);
    show();
    return Failure;
  }

private:
  void show() {
    CurrentEntry =
        Plain == vfs::directory_iterator() ? vfs::directory_entry() : *Plain;
    if (Links.contains(CurrentEntry.path()))
      CurrentEntry = {CurrentEntry.path().str(),
                      llvm::sys::fs::file_type::symlink_file};
  }

  vfs::directory_iterator Plain;
  const llvm::StringMap<std::string> &Links;
};

} // namespace

void CommitFileSystem::addLink(const std::string &Path,
                               const std::string &Target) {
  addFile(Path, 0, llvm::MemoryBuffer::getMemBuffer(""));
  Links[Path] = Target;
}

/// A loop of links leads to a path that does not exist.
std::string CommitFileSystem::resolve(std::string Path) const {
  for (size_t Followed = 0; Followed < MaxSymlinkDepth; ++Followed) {
    StringRef Link = Path;
    while (!Link.empty() && !Links.contains(Link))
      Link = llvm::sys::path::parent_path(Link);
    if (Link.empty())
      return Path;
    Path = Links.lookup(Link) + Path.substr(Link.size());
  }
  return Path + "/loop";
}

std::error_code
CommitFileSystem::getRealPath(const Twine &Path,
                              llvm::SmallVectorImpl<char> &Real) {
  std::string Resolved = resolve(Path.str());
  Real.assign(Resolved.begin(), Resolved.end());
  return {};
}

llvm::ErrorOr<vfs::Status> CommitFileSystem::status(const Twine &Path) {
  return InMemoryFileSystem::status(resolve(Path.str()));
}

llvm::ErrorOr<std::unique_ptr<vfs::File>>
CommitFileSystem::openFileForRead(const Twine &Path) {
  return InMemoryFileSystem::openFileForRead(resolve(Path.str()));
}

vfs::directory_iterator CommitFileSystem::dir_begin(const Twine &Path,
                                                    std::error_code &Failure) {
  return {std::make_shared<Listing>(
      InMemoryFileSystem::dir_begin(resolve(Path.str()), Failure), Links)};
}

} // namespace cudalint
