// The files that the preprocessor may open.

#ifndef CUDALINT_LIB_SOURCE_LEX_HEADERFILESYSTEM_H
#define CUDALINT_LIB_SOURCE_LEX_HEADERFILESYSTEM_H

#include "cudalint/Source/SourceAnalyzer.h"

namespace cudalint {

/// The project's files, and two made-up folders that are searched last.
class HeaderFileSystem : public llvm::vfs::FileSystem {
public:
  /// Holds the toolkit's headers, reduced to their macros.
  static constexpr llvm::StringLiteral ToolkitFolder = "/<cudalint>/toolkit";
  /// The name of a folder that holds, for any header name, the project file
  /// with that name which is nearest to \p Directory. Projects pass include
  /// paths in ways that no reader follows.
  static std::string fallbackFolder(StringRef Directory);

  HeaderFileSystem(FileStore &Files, ArrayRef<std::string> ProjectFiles);

  /// The project file that the preprocessor knows as \p Path, or null.
  const SourceFile *projectFile(StringRef Path);

  /// Whether the project has a file of this name in any folder.
  bool hasFileNamed(StringRef Name) const {
    return FilesByName.contains(Name.lower());
  }

  /// Puts a file among the toolkit's headers, and returns its path.
  std::string addBuiltinFile(StringRef Name, std::string Contents);

  /// Takes the text that the store now has for each file.
  void noteEdits();
  /// Differs whenever what the preprocessor finds at \p Path does.
  uint64_t fingerprint(StringRef Path);
  /// The paths that were tried since the last call.
  std::vector<SourceInput> takeInputs();

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const Twine &Path) override;
  llvm::vfs::directory_iterator dir_begin(const Twine &Directory,
                                          std::error_code &Failure) override;
  std::error_code setCurrentWorkingDirectory(const Twine &) override {
    return {};
  }
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    return Files.root().str();
  }

private:
  /// What is at a path in its normal form.
  struct Entry {
    StringRef Path;
    const SourceFile *File = nullptr;
    std::optional<StringRef> Bytes;
    bool IsFolder = false;
    bool IsTried = false;
  };

  Entry &entryAt(const Twine &Path);
  /// Notes the path as an input, too.
  const Entry &attempt(const Twine &Path);
  std::optional<StringRef> madeUpContents(StringRef Path);
  StringRef nearestFile(StringRef Directory, StringRef Header) const;

  FileStore &Files;
  /// By the last component of the path, in lower case.
  llvm::StringMap<SmallVector<StringRef, 1>> FilesByName;
  llvm::StringMap<std::string> MadeUp;
  llvm::StringMap<Entry> Entries;
  /// By any spelling of the path.
  llvm::StringMap<Entry *> Spelt;
  std::vector<Entry *> Tried;
};

/// The text that the preprocessor reads before the main file.
std::string predefinedText(const SourceFlags &Flags);

/// Whether it is of the system, the toolkit or a common library.
bool isWellKnownHeader(StringRef Header);
/// Whether only another compiler, system or vendor defines it.
bool isForeignMacro(StringRef Macro);

} // namespace cudalint

#endif
