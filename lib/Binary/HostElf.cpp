#include "HostElf.h"
#include "FatBinary.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"

namespace cudalint {

namespace elf = llvm::ELF;
using ElfFile = llvm::object::ELF64LEFile;
using Section = ElfFile::Elf_Shdr;
using Symbol = ElfFile::Elf_Sym;

static StringRef stringAt(StringRef Table, uint64_t Offset) {
  return Table.substr(Offset).split('\0').first;
}

/// "a.cu" for "tmpxft_00001dbe_00000000-6_a.compute_90a.cudafe1.cpp", the file
/// that nvcc hands to the host compiler. It does not keep the extension.
static std::string sourceOfHostFile(StringRef Name) {
  if (!Name.consume_back(".cudafe1.cpp"))
    return "";
  if (Name.starts_with("tmpxft_"))
    Name = Name.split('-').second.split('_').second;
  return Name.split(".compute_").first.str() + ".cu";
}

namespace {

/// What nvcc's start-up code registers for each module.
struct ModuleWrapper {
  static constexpr uint32_t DeviceLinkedVersion = 2;

  llvm::support::ulittle32_t Magic;
  llvm::support::ulittle32_t Version;
  llvm::support::ulittle64_t FatBinary;
  llvm::support::ulittle64_t LinkInputs;
};

class HostElfReader {
public:
  HostElfReader(const ElfFile &Elf, ArrayRef<Section> Sections,
                SymbolUses &Symbols)
      : Elf(Elf), Sections(Sections), Symbols(Symbols) {}

  Expected<BinaryFile> read(ReadDepth Depth) {
    Result.Type = kind();
    for (const Section &Each : Sections)
      if (Error Problem = readTables(Each))
        return Problem;
    if (Depth == ReadDepth::Everything)
      for (const Section &Each : Sections)
        if (Error Problem = readContents(Each))
          return Problem;
    collectModules();
    Result.DriverFunctionStrings.assign(DriverFunctions.begin(),
                                        DriverFunctions.end());
    return std::move(Result);
  }

private:
  /// An address in a linked file. An object has none yet, so there it is a
  /// section's index and an offset.
  using Place = std::pair<uint64_t, uint64_t>;

  bool isObject() const { return Elf.getHeader().e_type == elf::ET_REL; }

  Place place(uint64_t SectionIndex, uint64_t Address) const {
    return {isObject() ? SectionIndex : 0, Address};
  }

  BinaryFile::Kind kind() const {
    if (isObject())
      return BinaryFile::Kind::Object;
    // A position-independent executable has a shared library's type, and
    // readDynamicSection() tells them apart.
    return Elf.getHeader().e_type == elf::ET_EXEC
               ? BinaryFile::Kind::Executable
               : BinaryFile::Kind::SharedLibrary;
  }

  Error readTables(const Section &Table) {
    if (Table.sh_type == elf::SHT_SYMTAB || Table.sh_type == elf::SHT_DYNSYM)
      return readSymbols(Table);
    if (Table.sh_type == elf::SHT_DYNAMIC)
      return readDynamicSection(Table);
    return Error::success();
  }

  Error readSymbols(const Section &Table) {
    auto Names = Elf.getStringTableForSymtab(Table);
    if (!Names)
      return Names.takeError();
    auto Entries = Elf.symbols(&Table);
    if (!Entries)
      return Entries.takeError();
    bool IsForLinking = isObject() || Table.sh_type == elf::SHT_DYNSYM;
    StringRef HostFile;
    for (const Symbol &Entry : *Entries) {
      StringRef Name = stringAt(*Names, Entry.st_name);
      if (Entry.getType() == elf::STT_FILE)
        HostFile = Name;
      else if (Name == "fatbinData")
        Sources[place(Entry.st_shndx, Entry.st_value)] =
            sourceOfHostFile(HostFile);
      else if (IsForLinking && Entry.isExternal())
        addGlobal(Name, Entry);
    }
    return Error::success();
  }

  void addGlobal(StringRef Name, const Symbol &Entry) {
    if (!Entry.isUndefined())
      Symbols.Defined.insert(Name.str());
    else if (Entry.getBinding() != elf::STB_WEAK)
      Symbols.Needed.insert(Name.str());
  }

  Error readDynamicSection(const Section &Table) {
    auto Names = Elf.getLinkAsStrtab(Table);
    if (!Names)
      return Names.takeError();
    auto Entries = Elf.getSectionContentsAsArray<ElfFile::Elf_Dyn>(Table);
    if (!Entries)
      return Entries.takeError();
    for (const auto &Entry : *Entries) {
      if (Entry.d_tag == elf::DT_NEEDED)
        Result.NeededLibraries.emplace_back(stringAt(*Names, Entry.getVal()));
      if (Entry.d_tag == elf::DT_FLAGS_1 && (Entry.getVal() & elf::DF_1_PIE))
        Result.Type = BinaryFile::Kind::Executable;
    }
    return Error::success();
  }

  Error readContents(const Section &Each) {
    if (Each.sh_type != elf::SHT_PROGBITS)
      return Error::success();
    Expected<StringRef> Name = Elf.getSectionName(Each);
    if (!Name)
      return Name.takeError();
    auto Contents = Elf.getSectionContents(Each);
    if (!Contents)
      return Contents.takeError();
    StringRef Bytes = llvm::toStringRef(*Contents);
    if (*Name == ".nv_fatbin")
      return readModules(Each, Bytes, GpuModule::Kind::Whole);
    if (*Name == "__nv_relfatbin")
      return readModules(Each, Bytes, GpuModule::Kind::Relocatable);
    if (*Name == ".nvFatBinSegment")
      return readWrappers(Each, Bytes);
    if (*Name == ".rodata" && !isObject())
      readStrings(Bytes);
    return Error::success();
  }

  Error readModules(const Section &Holder, StringRef Bytes,
                    GpuModule::Kind Type) {
    auto Found = readFatBinaries(Bytes);
    if (!Found)
      return Found.takeError();
    for (auto &[Offset, Module] : *Found) {
      Module.Type = Type;
      Modules[place(&Holder - Sections.data(), Holder.sh_addr + Offset)] =
          std::move(Module);
    }
    return Error::success();
  }

  /// Finds the modules that a device link made.
  Error readWrappers(const Section &Holder, StringRef Bytes) {
    ArrayRef Wrappers(reinterpret_cast<const ModuleWrapper *>(Bytes.data()),
                      Bytes.size() / sizeof(ModuleWrapper));
    std::set<uint64_t> Pointers;
    for (auto [Index, Wrapper] : llvm::enumerate(Wrappers)) {
      if (Wrapper.Version != ModuleWrapper::DeviceLinkedVersion)
        continue;
      LinkedAddresses.insert(Wrapper.FatBinary);
      Pointers.insert(Holder.sh_addr + Index * sizeof(ModuleWrapper) +
                      offsetof(ModuleWrapper, FatBinary));
    }
    // Some linkers leave a pointer's value in its relocation alone.
    for (const Section &Table : Sections) {
      if (Table.sh_type != elf::SHT_RELA || isObject() || Pointers.empty())
        continue;
      auto Relocations = Elf.relas(Table);
      if (!Relocations)
        return Relocations.takeError();
      for (const auto &Relocation : *Relocations)
        if (Pointers.contains(Relocation.r_offset))
          LinkedAddresses.insert(Relocation.r_addend);
    }
    return Error::success();
  }

  void readStrings(StringRef Bytes) {
    Result.NamesDriverFile |= Bytes.contains("libcuda.so");
    for (StringRef String : llvm::split(Bytes, '\0'))
      if (String.starts_with("cu") &&
          libraryOfFunction(String) == &driverLibrary())
        DriverFunctions.insert(String.str());
  }

  void collectModules() {
    for (auto &[Where, Module] : Modules) {
      if (Module.Type == GpuModule::Kind::Whole &&
          LinkedAddresses.contains(Where.second))
        Module.Type = GpuModule::Kind::Linked;
      if (Module.Source.empty())
        Module.Source = Sources[Where];
      Result.Modules.push_back(std::move(Module));
    }
  }

  const ElfFile &Elf;
  ArrayRef<Section> Sections;
  SymbolUses &Symbols;
  BinaryFile Result;
  std::map<Place, GpuModule> Modules;
  std::map<Place, std::string> Sources;
  std::set<uint64_t> LinkedAddresses;
  std::set<std::string> DriverFunctions;
};

} // namespace

Expected<BinaryFile> readHostElf(StringRef Bytes, ReadDepth Depth,
                                 SymbolUses &Symbols) {
  auto Elf = ElfFile::create(Bytes);
  if (!Elf)
    return Elf.takeError();
  auto Sections = Elf->sections();
  if (!Sections)
    return Sections.takeError();
  if (Sections->empty())
    return llvm::createStringError("it has no section headers");
  return HostElfReader(*Elf, *Sections, Symbols).read(Depth);
}

} // namespace cudalint
