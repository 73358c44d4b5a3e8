#include "cudalint/Core/BytePool.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

namespace cudalint {

namespace endian = llvm::support::endian;

// In a pack each item follows its length, and this length ends it.
static constexpr uint32_t EndOfPack = ~0U;

uint64_t BytePool::hashOf(StringRef Bytes) {
  return llvm::xxh3_64bits(Bytes) >> 1;
}

uint64_t BytePool::add(StringRef Bytes) {
  uint64_t Hash = hashOf(Bytes);
  if (IndexOfHash.try_emplace(Hash, Items.size()).second)
    Items.push_back({Bytes.copy(Memory)});
  return Hash;
}

std::optional<StringRef> BytePool::find(uint64_t Hash) {
  auto Index = IndexOfHash.find(Hash);
  if (Index == IndexOfHash.end())
    return std::nullopt;
  Items[Index->second].WasFound = true;
  return Items[Index->second].Bytes;
}

std::optional<uint64_t> BytePool::hashOfValue(const void *Value) const {
  auto Known = Values.find(Value);
  // Another object may have got the address of one that is gone.
  if (Known == Values.end() || Known->second.first.expired())
    return std::nullopt;
  return Known->second.second;
}

static std::string packAll(const auto &Items) {
  std::string Pack;
  auto AddLength = [&](uint32_t Length) {
    Pack.resize(Pack.size() + sizeof Length);
    endian::write32le(&*(Pack.end() - sizeof Length), Length);
  };
  for (const auto &Each : Items) {
    AddLength(Each.Bytes.size());
    Pack += Each.Bytes;
  }
  AddLength(EndOfPack);
  return Pack;
}

std::string BytePool::pack(size_t First) const {
  return packAll(ArrayRef(Items).drop_front(First));
}

std::string BytePool::packWithoutStale() const {
  std::vector<Item> Found;
  llvm::copy_if(Items, std::back_inserter(Found),
                [](const Item &Each) { return Each.WasFound; });
  return packAll(Found.size() * 2 < Items.size() ? Found : Items);
}

StringRef BytePool::unpack(StringRef Bytes) {
  while (Bytes.size() >= sizeof EndOfPack) {
    uint32_t Length = endian::read32le(Bytes.data());
    Bytes = Bytes.drop_front(sizeof Length);
    if (Length == EndOfPack)
      return Bytes;
    add(Bytes.take_front(Length));
    Bytes = Bytes.substr(Length);
  }
  return {};
}

} // namespace cudalint
