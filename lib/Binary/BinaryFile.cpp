#include "cudalint/Binary/BinaryFile.h"
#include "FatBinary.h"
#include "HostElf.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/FileSystem.h"

namespace cudalint {

namespace elf = llvm::ELF;
namespace fs = llvm::sys::fs;
using llvm::object::Archive;

static Error damaged(Error Cause) {
  return llvm::createStringError("the file is truncated or damaged: " +
                                 llvm::toString(std::move(Cause)));
}

/// A device or a pipe could be read for ever.
static Error requireRegularFile(StringRef Path) {
  fs::file_status Status;
  if (std::error_code Problem = fs::status(Path, Status))
    return llvm::errorCodeToError(Problem);
  if (fs::is_regular_file(Status))
    return Error::success();
  return llvm::createStringError(fs::is_directory(Status)
                                     ? "this is a directory"
                                     : "this is not a regular file");
}

/// Says why \p Bytes are no ELF file that readHostElf() understands.
static Error requireHostElf(StringRef Bytes) {
  auto Refuse = [](const Twine &Why) { return llvm::createStringError(Why); };
  if (Bytes.empty())
    return Refuse("the file is empty");
  if (llvm::identify_magic(Bytes) == llvm::file_magic::pecoff_executable ||
      llvm::identify_magic(Bytes) == llvm::file_magic::coff_object)
    return Refuse("this is a Windows file, and only ELF files can be read");
  if (!Bytes.starts_with(elf::ElfMagic))
    return Refuse("this is not an ELF executable, shared library or object, "
                  "an archive or a fat binary");
  if (Bytes.size() < sizeof(elf::Elf64_Ehdr))
    return damaged(Refuse("it ends within its header"));
  if (Bytes[elf::EI_CLASS] != elf::ELFCLASS64 ||
      Bytes[elf::EI_DATA] != elf::ELFDATA2LSB)
    return Refuse("only 64-bit little-endian ELF files can be read");
  if (llvm::support::endian::read16le(
          Bytes.data() + offsetof(elf::Elf64_Ehdr, e_machine)) == elf::EM_CUDA)
    return Refuse("this is a bare cubin; name the file that embeds it");
  return Error::success();
}

static Expected<BinaryFile> readElf(StringRef Bytes, ReadDepth Depth,
                                    SymbolUses &Symbols) {
  if (Error Problem = requireHostElf(Bytes))
    return Problem;
  Expected<BinaryFile> File = readHostElf(Bytes, Depth, Symbols);
  if (!File)
    return damaged(File.takeError());
  return File;
}

static Expected<StringRef> contentsOf(const Archive::Child &Member) {
  if (Member.getParent()->isThin()) {
    Expected<std::string> Path = Member.getFullName();
    if (Error Problem = Path ? requireRegularFile(*Path) : Path.takeError())
      return Problem;
    return Member.getBuffer();
  }
  // LLVM trusts the size in a member's header.
  Expected<StringRef> Bytes = Member.getBuffer();
  uint64_t Size = Member.getParent()->getData().size();
  if (Bytes && (Member.getDataOffset() > Size ||
                Bytes->size() > Size - Member.getDataOffset()))
    return damaged(llvm::createStringError("the archive ends too early"));
  return Bytes;
}

static Error readMember(const Archive::Child &Member, ReadDepth Depth,
                        SymbolUses &Symbols, BinaryFile &Whole) {
  Expected<StringRef> Name = Member.getName();
  if (!Name)
    return damaged(Name.takeError());
  if (Name->empty())
    return damaged(llvm::createStringError("a member has no name"));
  Expected<StringRef> Bytes = contentsOf(Member);
  Expected<BinaryFile> Object =
      Bytes ? readElf(*Bytes, Depth, Symbols) : Bytes.takeError();
  if (!Object)
    return llvm::createStringError("member '" + *Name +
                                   "': " + llvm::toString(Object.takeError()));
  for (GpuModule &Module : Object->Modules) {
    Module.Member = *Name;
    Whole.Modules.push_back(std::move(Module));
  }
  return Error::success();
}

static Expected<BinaryFile> readArchive(llvm::MemoryBufferRef Bytes,
                                        ReadDepth Depth, SymbolUses &Symbols) {
  auto Members = Archive::create(Bytes);
  if (!Members)
    return damaged(Members.takeError());
  BinaryFile Whole{BinaryFile::Kind::Archive};
  Error Broken = Error::success();
  for (const Archive::Child &Member : (*Members)->children(Broken))
    if (Error Problem = readMember(Member, Depth, Symbols, Whole))
      return llvm::joinErrors(std::move(Problem), std::move(Broken));
  if (Broken)
    return damaged(std::move(Broken));
  return Whole;
}

static Expected<BinaryFile> readBareFatBinary(StringRef Bytes) {
  auto Modules = readFatBinaries(Bytes);
  if (!Modules)
    return damaged(Modules.takeError());
  BinaryFile File{BinaryFile::Kind::FatBinary};
  llvm::append_range(File.Modules, llvm::make_second_range(*Modules));
  return File;
}

static Expected<BinaryFile> read(llvm::MemoryBufferRef Buffer,
                                 ReadDepth Depth) {
  StringRef Bytes = Buffer.getBuffer();
  if (isFatBinary(Bytes))
    return readBareFatBinary(Bytes);
  SymbolUses Symbols;
  bool IsArchive = Bytes.starts_with(llvm::object::ArchiveMagic) ||
                   Bytes.starts_with(llvm::object::ThinArchiveMagic);
  Expected<BinaryFile> File = IsArchive ? readArchive(Buffer, Depth, Symbols)
                                        : readElf(Bytes, Depth, Symbols);
  if (File)
    std::ranges::set_difference(Symbols.Needed, Symbols.Defined,
                                std::back_inserter(File->UndefinedSymbols));
  return File;
}

Expected<BinaryFile> readBinary(llvm::MemoryBufferRef Bytes) {
  return read(Bytes, ReadDepth::Everything);
}

Expected<BinaryFile> readBinaryFile(StringRef Path) {
  if (Error Problem = requireRegularFile(Path))
    return Problem;
  auto Buffer = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return llvm::errorCodeToError(Buffer.getError());
  return readBinary(**Buffer);
}

Expected<std::vector<ObjectSymbols>>
readObjectSymbols(llvm::MemoryBufferRef Bytes) {
  std::vector<ObjectSymbols> All;
  auto Add = [&](Expected<StringRef> Object) {
    SymbolUses Uses;
    Error Problem =
        Object ? readElf(*Object, ReadDepth::SymbolsOnly, Uses).takeError()
               : Object.takeError();
    All.push_back({{Uses.Needed.begin(), Uses.Needed.end()},
                   {Uses.Defined.begin(), Uses.Defined.end()}});
    return Problem;
  };
  if (!Bytes.getBuffer().starts_with(llvm::object::ArchiveMagic)) {
    if (Error Problem = Add(Bytes.getBuffer()))
      return Problem;
    return All;
  }
  auto Members = Archive::create(Bytes);
  if (!Members)
    return damaged(Members.takeError());
  Error Broken = Error::success();
  for (const Archive::Child &Member : (*Members)->children(Broken))
    if (Error Problem = Add(contentsOf(Member)))
      return llvm::joinErrors(std::move(Problem), std::move(Broken));
  if (Broken)
    return damaged(std::move(Broken));
  return All;
}

} // namespace cudalint
