// Plain data as bytes, for workers and the cache. The format is private to one
// build of the program.

#ifndef CUDALINT_CORE_ARCHIVE_H
#define CUDALINT_CORE_ARCHIVE_H

#include "cudalint/Core/BytePool.h"
#include "cudalint/Core/Fields.h"
#include "cudalint/Core/FileStore.h"
#include "cudalint/Core/Text.h"
#include "llvm/ADT/DenseMap.h"
#include <set>

namespace cudalint {

/// Specialise this, with a static `write` and `read`, for a type that is not to
/// be stored field by field.
template <typename T> struct Archived;

namespace detail {
template <typename T>
concept Custom = requires { sizeof(Archived<T>); };
template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept Sequence = requires(T Values) { Values.emplace_back(); };
} // namespace detail

class ArchiveWriter {
public:
  /// For an archive that holds all that is needed to read it.
  ArchiveWriter() = default;
  /// Paths, and values that are written apart, go to \p Common and not into
  /// the archive, unless they concern \p OwnPath, which changes more often.
  ArchiveWriter(BytePool &Common, StringRef OwnPath)
      : Common(&Common), OwnPath(OwnPath) {}

  void operator()(const auto &...Values) { (write(Values), ...); }

  /// Writes a value that concerns the file at \p Path. Equal values are stored
  /// once.
  uint64_t writeApart(const auto &Value, StringRef Path) {
    size_t Start = Bytes.size();
    LastFile = nullptr;
    write(Value);
    LastFile = nullptr;
    uint64_t Hash =
        (Path == OwnPath ? Own : *Common).add(StringRef(Bytes).substr(Start));
    Bytes.resize(Start);
    writeHash(Hash);
    return Hash;
  }
  /// The same, but a value that lives on is turned into bytes only once.
  template <typename T>
  void writeShared(const std::shared_ptr<const T> &Value, StringRef Path) {
    if (Path == OwnPath || Value.use_count() == 1)
      writeApart(*Value, Path);
    else if (std::optional<uint64_t> Hash = Common->hashOfValue(Value.get()))
      writeHash(*Hash);
    else
      Common->noteValue(Value, writeApart(*Value, Path));
  }

  /// Every file that a value points into.
  auto files() const { return llvm::make_first_range(HashOfFile); }
  std::string finish() const { return Own.pack() + Bytes; }

private:
  void writeNumber(uint64_t Number);
  void writeHash(uint64_t Hash);
  void write(const std::string &Value);
  void write(const SourceFile *const &File);
  void write(const Span &Where);
  void write(const Text &Value);

  template <typename T> void write(const std::optional<T> &Value) {
    write(Value.has_value());
    if (Value)
      write(*Value);
  }
  template <typename T> void write(const std::set<T> &Values) {
    writeAll(Values);
  }
  void writeAll(const auto &Values) {
    writeNumber(Values.size());
    for (const auto &Value : Values)
      write(Value);
  }
  /// What is shared stays shared.
  template <typename T>
    requires(!detail::Custom<std::shared_ptr<T>>)
  void write(const std::shared_ptr<T> &Value) {
    auto [Known, IsNew] = Shared.try_emplace(Value.get(), Shared.size());
    writeNumber(Known->second);
    if (IsNew)
      write(Value != nullptr);
    if (IsNew && Value)
      write(*Value);
  }
  template <typename T> void write(const T &Value) {
    if constexpr (detail::Custom<T>)
      Archived<T>::write(*this, Value);
    else if constexpr (detail::Scalar<T> && sizeof(T) == sizeof(uint64_t))
      writeNumber(Value);
    else if constexpr (detail::Scalar<T>)
      // Adding one makes ~0U, which is common, a single byte.
      writeNumber(uint32_t(uint32_t(Value) + 1));
    else if constexpr (detail::Sequence<T>)
      writeAll(Value);
    else
      visitFields(Value, *this);
  }

  std::string Bytes;
  BytePool Own;
  BytePool *Common = &Own;
  StringRef OwnPath;
  llvm::DenseMap<const SourceFile *, uint64_t> HashOfFile;
  const SourceFile *LastFile = nullptr;
  llvm::DenseMap<const void *, size_t> Shared;
};

/// What the readers of one project's archives have in common.
struct ArchiveContext {
  explicit ArchiveContext(FileStore &Store) : Store(Store) {}

  FileStore &Store;
  BytePool Common;
  llvm::DenseMap<uint64_t, const SourceFile *> FileOfHash;
  llvm::DenseMap<uint64_t, std::shared_ptr<const void>> ValueOfHash;
};

/// Values are read in the order in which they were written. Bytes that are
/// damaged, or that do not fit the files, make the reader fail.
class ArchiveReader {
public:
  ArchiveReader(ArchiveContext &Context, StringRef Bytes);

  void operator()(auto &...Values) { (read(Values), ...); }

  /// Equal values become one object, in all archives of the context.
  template <typename T> void readApart(std::shared_ptr<const T> &Value) {
    uint64_t Hash = readHash();
    std::shared_ptr<const void> Known = Context.ValueOfHash.lookup(Hash);
    if (!Known) {
      StringRef Outer = std::exchange(Rest, itemOf(Hash));
      auto Fresh = std::make_shared<T>();
      read(*Fresh);
      Failed |= !std::exchange(Rest, Outer).empty();
      if (!Failed)
        Known = Context.ValueOfHash[Hash] = std::move(Fresh);
    }
    Value = std::static_pointer_cast<const T>(std::move(Known));
  }

  void fail() { Failed = true; }
  bool failed() const { return Failed; }
  /// Whether all was read, and read well.
  bool succeeded() const { return !Failed && Rest.empty(); }

private:
  uint64_t readNumber() {
    if (Rest.empty() || Rest.front() & 0x80)
      return readLongNumber();
    return std::exchange(Rest, Rest.drop_front()).front();
  }
  uint64_t readLongNumber();
  uint64_t readHash();
  StringRef itemOf(uint64_t Hash);
  /// A count of things that each take a byte at least.
  size_t readCount();
  StringRef readBytes();
  void read(std::string &Value) { Value = readBytes(); }
  void read(const SourceFile *&File);
  void read(Span &Where);
  void read(Text &Value);

  template <typename T> void read(std::optional<T> &Value) {
    if (readAs<bool>() && !Failed)
      read(Value.emplace());
  }
  template <typename T> void read(std::set<T> &Values) {
    for (size_t Left = readCount(); Left && !Failed; --Left)
      Values.insert(Values.end(), readAs<T>());
  }
  template <typename T>
    requires(!detail::Custom<std::shared_ptr<T>>)
  void read(std::shared_ptr<T> &Value) {
    size_t Index = readNumber();
    Failed |= Index > Shared.size();
    if (Failed)
      return;
    if (Index == Shared.size()) {
      Shared.emplace_back();
      if (readAs<bool>()) {
        auto Fresh = std::make_shared<std::remove_const_t<T>>();
        read(*Fresh);
        Shared[Index] = std::move(Fresh);
      }
    }
    Value = std::static_pointer_cast<T>(Shared[Index]);
  }
  template <typename T> void read(T &Value) {
    if constexpr (detail::Custom<T>) {
      Archived<T>::read(*this, Value);
    } else if constexpr (detail::Scalar<T> && sizeof(T) == sizeof(uint64_t)) {
      Value = T(readNumber());
    } else if constexpr (detail::Scalar<T>) {
      Value = T(uint32_t(readNumber() - 1));
    } else if constexpr (detail::Sequence<T>) {
      Value.resize(readCount());
      for (auto &Element : Value)
        read(Element);
    } else {
      visitFields(Value, *this);
    }
  }
  template <typename T> T readAs() {
    T Value{};
    read(Value);
    return Value;
  }

  ArchiveContext &Context;
  BytePool Own;
  StringRef Rest;
  const SourceFile *LastFile = nullptr;
  std::vector<std::shared_ptr<void>> Shared;
  bool Failed = false;
};

} // namespace cudalint

#endif
