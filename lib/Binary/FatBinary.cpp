// NVIDIA does not document this format. The layout is what CUDA 12 and 13
// write, and the tests compare the result with cuobjdump.

#include "FatBinary.h"
#include "Decompression.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"

namespace cudalint {
namespace {

using llvm::support::ulittle16_t;
using llvm::support::ulittle32_t;
using llvm::support::ulittle64_t;

struct ContainerHeader {
  ulittle32_t Magic;
  ulittle16_t Version;
  ulittle16_t HeaderSize;
  ulittle64_t BodySize;
};

struct ImageHeader {
  enum KindValue : uint16_t { Ptx = 1, MachineCode = 2, Lto = 8 };
  enum Flag : uint64_t {
    Lz4 = 0x2000,
    Zstd = 0x8000,
    ThisGpuOnly = 0x100000,
    ThisFamilyOnly = 0x200000,
  };

  ulittle16_t Kind;
  ulittle16_t Version;
  ulittle32_t HeaderSize;
  ulittle64_t BodySize;
  ulittle32_t PackedSize;
  ulittle32_t OptionsOffset;
  ulittle32_t CodeVersion;
  ulittle32_t Architecture;
  ulittle32_t NameOffset;
  ulittle32_t NameSize;
  ulittle64_t Flags;
  ulittle64_t Reserved;
  ulittle64_t UnpackedSize;

  Arch target() const {
    if (Flags & ThisFamilyOnly)
      return {Architecture, 'f'};
    return {Architecture, Flags & ThisGpuOnly ? 'a' : '\0'};
  }
};

/// A header, with the bytes that it describes.
template <typename HeaderType> struct Record {
  const HeaderType *Header;
  /// The header with its optional parts.
  StringRef Head;
  StringRef Body;
};

} // namespace

/// Cuts the first record off \p Bytes.
template <typename HeaderType>
static Expected<Record<HeaderType>> takeRecord(StringRef &Bytes) {
  const auto *Header = reinterpret_cast<const HeaderType *>(Bytes.data());
  if (Bytes.size() < sizeof(HeaderType) ||
      Header->HeaderSize < sizeof(HeaderType) ||
      Header->HeaderSize > Bytes.size() ||
      Header->BodySize > Bytes.size() - Header->HeaderSize)
    return llvm::createStringError("a fat binary ends too early");
  Record<HeaderType> Result{Header, Bytes.take_front(Header->HeaderSize),
                            Bytes.substr(Header->HeaderSize, Header->BodySize)};
  Bytes = Bytes.drop_front(Result.Head.size() + Result.Body.size());
  return Result;
}

static std::optional<std::string> unpack(const Record<ImageHeader> &Image) {
  StringRef Packed = Image.Body.take_front(Image.Header->PackedSize);
  if (Image.Header->Flags & ImageHeader::Lz4)
    return unpackLz4Block(Packed, Image.Header->UnpackedSize);
  if (Image.Header->Flags & ImageHeader::Zstd)
    return unpackZstd(Packed, Image.Header->UnpackedSize);
  return Image.Body.str();
}

static void readPtxDefinitions(StringRef Ptx, GpuModule &Module) {
  for (StringRef Line : llvm::split(Ptx, '\n')) {
    Line.consume_front(".visible ") || Line.consume_front(".weak ") ||
        Line.consume_front(".common ");
    auto [Directive, Rest] = llvm::getToken(Line);
    if (Directive == ".entry")
      Module.Kernels.push_back(llvm::getToken(Rest, " \t(").first.str());
    Module.HasDeviceCode |=
        llvm::is_contained({".entry", ".func", ".global", ".const"}, Directive);
  }
}

static Error readMachineCodeDefinitions(StringRef Cubin, GpuModule &Module) {
  constexpr uint8_t KernelMark = 0x10;
  constexpr uint8_t DeviceVariable = llvm::ELF::STT_LOPROC;
  auto Elf = llvm::object::ELF64LEFile::create(Cubin);
  if (!Elf)
    return Elf.takeError();
  auto Sections = Elf->sections();
  if (!Sections)
    return Sections.takeError();
  for (const auto &Section : *Sections) {
    if (Section.sh_type != llvm::ELF::SHT_SYMTAB)
      continue;
    auto Names = Elf->getStringTableForSymtab(Section);
    if (!Names)
      return Names.takeError();
    auto Symbols = Elf->symbols(&Section);
    if (!Symbols)
      return Symbols.takeError();
    for (const auto &Symbol : *Symbols) {
      if (Symbol.isUndefined() || Symbol.st_size == 0)
        continue;
      StringRef Name = Names->substr(Symbol.st_name).split('\0').first;
      bool IsFunction = Symbol.getType() == llvm::ELF::STT_FUNC;
      bool IsVariable = Symbol.getType() == llvm::ELF::STT_OBJECT ||
                        Symbol.getType() == DeviceVariable;
      // Even an empty module has some of the toolkit's own variables.
      Module.HasDeviceCode |=
          IsFunction || (IsVariable && !Name.starts_with(".nv.") &&
                         !Name.starts_with("__nv_reserved"));
      if (IsFunction && (Symbol.st_other & KernelMark))
        Module.Kernels.push_back(Name.str());
    }
  }
  return Error::success();
}

/// An image that cannot be read, such as an obfuscated one, counts as code:
/// leaving it out could pass a file that does not run.
static void readDefinitions(const Record<ImageHeader> &Image,
                            GpuModule &Module) {
  std::string Code = unpack(Image).value_or("");
  if (Image.Header->Kind == ImageHeader::MachineCode) {
    if (llvm::errorToBool(readMachineCodeDefinitions(Code, Module)))
      Module.HasDeviceCode = true;
  } else if (StringRef(Code).contains(".target")) {
    readPtxDefinitions(Code, Module);
  } else {
    Module.HasDeviceCode = true;
  }
}

static Expected<GpuModule> readModule(StringRef Images) {
  GpuModule Module;
  while (!Images.empty()) {
    auto Image = takeRecord<ImageHeader>(Images);
    if (!Image)
      return Image.takeError();
    const ImageHeader &Header = *Image->Header;
    if (Module.Source.empty())
      Module.Source =
          Image->Head.substr(Header.NameOffset, Header.NameSize).rtrim(' ');
    if (Header.Kind == ImageHeader::Lto)
      Module.LtoImages.push_back(Header.target());
    if (Header.Kind != ImageHeader::Ptx &&
        Header.Kind != ImageHeader::MachineCode)
      continue;
    Module.Images.push_back({Header.target(), Header.Kind == ImageHeader::Ptx});
    // The images hold the same definitions, and unpacking all would be slow.
    if (!Module.HasDeviceCode)
      readDefinitions(*Image, Module);
  }
  Module.HasDeviceCode |= Module.Images.empty() && !Module.LtoImages.empty();
  llvm::sort(Module.Kernels);
  return Module;
}

bool isFatBinary(StringRef Bytes) {
  return Bytes.starts_with("\x50\xed\x55\xba");
}

Expected<std::map<uint64_t, GpuModule>> readFatBinaries(StringRef Bytes) {
  std::map<uint64_t, GpuModule> Modules;
  // The linker pads between them with zeros.
  for (StringRef Rest = Bytes; !(Rest = Rest.ltrim('\0')).empty();) {
    if (!isFatBinary(Rest))
      return llvm::createStringError("its GPU code is no fat binary");
    uint64_t Offset = Bytes.size() - Rest.size();
    auto Container = takeRecord<ContainerHeader>(Rest);
    if (!Container)
      return Container.takeError();
    if (Error Problem = readModule(Container->Body).moveInto(Modules[Offset]))
      return Problem;
  }
  return Modules;
}

} // namespace cudalint
