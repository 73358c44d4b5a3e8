#include "cudalint/Source/Serialization.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

namespace cudalint {

// Each structure lists its fields once, for writing and for reading.

static void fields(auto &IO, Call &Value) {
  IO(Value.How, Value.Result, Value.Name, Value.Qualifier,
     Value.ReceiverClasses, Value.IsReceiverKnown, Value.Shape,
     Value.ReturnType, Value.Arguments, Value.ArgumentTypes, Value.Outer,
     Value.Position, Value.NeedsUndefinedMacro, Value.Where);
}
static void fields(auto &IO, Follower &Value) {
  IO(Value.Spelling, Value.Needs, Value.Scope, Value.StaysInFile,
     Value.AlwaysPrints, Value.MaySynchronize, Value.FirstNode, Value.EndNode);
}
static void fields(auto &IO, LaunchStatement &Value) {
  IO(Value.Where, Value.Header, Value.HeaderStart, Value.NeedsBraces,
     Value.IsInMacroDefinition);
}
static void fields(auto &IO, Launch &Value) {
  IO(Value.Where, Value.Kernel, Value.GridMayBeEmpty, Value.Statement,
     Value.Next);
}
static void fields(auto &IO, FlowNode &Value) {
  IO(Value.Does, Value.Operand, Value.Under, Value.Where, Value.Next);
}
static void fields(auto &IO, Condition &Value) {
  IO(Value.Test, Value.Outcome, Value.Enclosing);
}
static void fields(auto &IO, Function &Value) {
  IO(Value.Name, Value.Scope, Value.Class, Value.Where, Value.Shape,
     Value.ParameterTypes, Value.ReturnType, Value.IgnoredParameters,
     Value.IsVariadic, Value.IsDeviceCode, Value.IsLocal, Value.IsDiscardable,
     Value.Nodes, Value.Conditions, Value.Calls, Value.Launches);
}
static void fields(auto &IO, Unit::Inheritance &Value) {
  IO(Value.Derived, Value.Base);
}
static void fields(auto &IO, Unit::Declared &Value) {
  IO(Value.Id, Value.Position);
}
static void fields(auto &IO, Unit::LaunchPosition &Value) {
  IO(Value.Where, Value.Position);
}
static void fields(auto &IO, Unit::Mention &Value) {
  IO(Value.Name, Value.Where);
}
static void fields(auto &IO, Gap &Value) {
  IO(Value.Path, Value.Line, Value.Reason);
}
static void fields(auto &IO, Arch &Value) { IO(Value.Number, Value.Suffix); }
static void fields(auto &IO, RemovedUse &Value) {
  IO(Value.Row, Value.Name, Value.Where, Value.Arguments, Value.Target);
}
static void fields(auto &IO, FeatureUse &Value) {
  IO(Value.Row, Value.Name, Value.Target, Value.Where);
}
static void fields(auto &IO, LaunchShape &Value) {
  IO(Value.Where, Value.Kernel, Value.Grid, Value.Block, Value.SharedBytes,
     Value.MaxThreads, Value.Bounds, Value.MayOptIn, Value.IsOnDefaultStream,
     Value.ArgumentCount, Value.LastArgument);
}
static void fields(auto &IO, DivergentBarrier &Value) {
  IO(Value.Where, Value.Cause);
}
static void fields(auto &IO, SpaceMismatch &Value) {
  IO(Value.Type, Value.Where, Value.Pointer, Value.IsOnDevice, Value.Origin,
     Value.Direction, Value.RightDirection);
}
static void fields(auto &IO, RuntimeInclude &Value) {
  IO(Value.Header, Value.Where, Value.Compiler);
}
static void fields(auto &IO, Usage &Value) {
  IO(Value.NewestCuda, Value.OtherFiles, Value.Removed, Value.Features,
     Value.ArchTestsInHost, Value.Launches, Value.SharedMemoryOptIns,
     Value.Barriers, Value.Mismatches, Value.RuntimeIncludes, Value.CcclHeader,
     Value.TorchHeader, Value.TorchStreamHeader, Value.HasLegacyCublas);
}
static void fields(auto &IO, Unit &Value) {
  // Files come first, because spans refer to them.
  IO(Value.Files, Value.Functions, Value.Bases, Value.Names,
     Value.LaunchPositions, Value.OpenedLibraries, Value.MissesProjectHeader,
     Value.IncludesPython, Value.Gaps);
  IO(Value.OpenedStubs, Value.ExternalDeviceCalls, Value.DeviceDefinitions,
     Value.RocmHeaders, Value.Uses);
}
static void fields(auto &IO, SourceInput &Value) {
  IO(Value.Path, Value.Fingerprint);
}
static void fields(auto &IO, SourceResult &Value) {
  IO(Value.Inputs, Value.Units, Value.UnitOfVariant);
}

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept Sequence = requires(T Value) { Value.emplace_back(); };

/// With room for DenseMap's reserved keys.
static uint64_t hashOf(StringRef Bytes) {
  return llvm::xxh3_64bits(Bytes) >> 1;
}

/// How a span says which file it is in.
enum FileMark : uint32_t { NoFile, SameFile, OtherFile };

namespace {

class FactsEncoder {
public:
  void operator()(const auto &...Values) { (write(Values), ...); }

  std::string Bytes;

private:
  void writeNumber(uint64_t Number) {
    uint8_t Buffer[10];
    Bytes.append(Buffer, Buffer + llvm::encodeULEB128(Number, Buffer));
  }
  /// Adding one makes NoIndex, which is common, a single byte.
  template <Scalar T> void write(const T &Value) {
    writeNumber(uint32_t(uint32_t(Value) + 1));
  }
  void write(const uint64_t &Value) { writeNumber(Value); }
  void write(const std::string &Value) {
    writeNumber(Value.size());
    Bytes += Value;
  }
  template <Sequence T> void write(const T &Values) {
    writeNumber(Values.size());
    for (const auto &Value : Values)
      write(Value);
  }
  template <typename T> void write(const std::optional<T> &Value) {
    write(Value.has_value());
    if (Value)
      write(*Value);
  }
  void write(const SourceFile *const &File) { write(File->path().str()); }
  void write(const Span &Where) {
    write(!Where ? NoFile : Where.File == LastFile ? SameFile : OtherFile);
    if (!Where)
      return;
    if (std::exchange(LastFile, Where.File) != Where.File)
      writeNumber(hashOf(Where.File->path()));
    (*this)(Where.Begin, Where.size());
  }
  /// A function's bytes stand alone, so equal functions have equal bytes.
  void write(const std::shared_ptr<const Function> &Value) {
    FactsEncoder Inner;
    Inner.write(*Value);
    write(Inner.Bytes);
  }
  template <typename T> void write(const T &Value) {
    fields(*this, const_cast<T &>(Value));
  }

  const SourceFile *LastFile = nullptr;
};

} // namespace

class FactsDecoder {
public:
  FactsDecoder(FactsReader &Reader, StringRef Bytes)
      : Reader(Reader), Rest(Bytes) {}

  void operator()(auto &...Values) { (read(Values), ...); }
  bool failed() const { return Failed; }
  bool succeeded() const { return !Failed && Rest.empty(); }

private:
  uint64_t readNumber() {
    unsigned Length = 0;
    const char *Problem = nullptr;
    uint64_t Number = llvm::decodeULEB128(Rest.bytes_begin(), &Length,
                                          Rest.bytes_end(), &Problem);
    Failed |= Problem != nullptr;
    Rest = Rest.substr(Length);
    return Failed ? 0 : Number;
  }
  /// A count of things that each take a byte at least.
  size_t readCount() {
    uint64_t Count = readNumber();
    Failed |= Count > Rest.size();
    return Failed ? 0 : Count;
  }
  StringRef readBytes() {
    size_t Count = readCount();
    return std::exchange(Rest, Rest.drop_front(Count)).take_front(Count);
  }

  template <Scalar T> void read(T &Value) {
    Value = T(uint32_t(readNumber() - 1));
  }
  void read(uint64_t &Value) { Value = readNumber(); }
  void read(std::string &Value) { Value = readBytes(); }
  template <Sequence T> void read(T &Values) {
    Values.resize(readCount());
    for (auto &Value : Values)
      read(Value);
  }
  template <typename T> void read(std::optional<T> &Value) {
    bool IsPresent = false;
    read(IsPresent);
    if (IsPresent && !Failed)
      read(Value.emplace());
  }
  void read(const SourceFile *&File) {
    StringRef Path = readBytes();
    File = Reader.FileOfHash[hashOf(Path)] = Reader.Files.read(Path);
    Failed |= !File;
  }
  void read(Span &Where) {
    FileMark Mark = NoFile;
    read(Mark);
    if (Mark == NoFile)
      return;
    if (Mark == OtherFile)
      LastFile = Reader.FileOfHash.lookup(readNumber() & (~0ULL >> 1));
    (*this)(Where.Begin, Where.End);
    Where.End += Where.Begin;
    Where.File = LastFile;
    Failed |= !LastFile || Where.End > LastFile->contents().size();
  }
  void read(std::shared_ptr<const Function> &Value) {
    StringRef Bytes = readBytes();
    Value = Reader.FunctionOfHash.lookup(hashOf(Bytes));
    if (Value)
      return;
    auto Fresh = std::make_shared<Function>();
    FactsDecoder Inner(Reader, Bytes);
    Inner(*Fresh);
    Failed |= !Inner.succeeded();
    if (!Failed)
      Value = Reader.FunctionOfHash[hashOf(Bytes)] = std::move(Fresh);
  }
  template <typename T> void read(T &Value) { fields(*this, Value); }

  FactsReader &Reader;
  StringRef Rest;
  const SourceFile *LastFile = nullptr;
  bool Failed = false;
};

std::string serialize(const SourceResult &Result) {
  FactsEncoder Encoder;
  Encoder(Result);
  return std::move(Encoder.Bytes);
}

std::optional<std::vector<SourceInput>>
FactsReader::readInputs(StringRef Bytes) {
  std::vector<SourceInput> Inputs;
  FactsDecoder Decoder(*this, Bytes);
  Decoder(Inputs);
  return Decoder.failed() ? std::nullopt : std::optional(std::move(Inputs));
}

std::optional<SourceResult> FactsReader::read(StringRef Bytes) {
  SourceResult Result;
  FactsDecoder Decoder(*this, Bytes);
  Decoder(Result);
  return Decoder.succeeded() ? std::optional(std::move(Result)) : std::nullopt;
}

} // namespace cudalint
